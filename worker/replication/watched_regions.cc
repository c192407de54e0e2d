#include "worker/replication/watched_regions.h"

#include <limits>

#include "common/geometry/keys.h"

namespace tessera::worker {
namespace {

// A district is four regions wide.
constexpr int kDistrictShift = 2;
constexpr std::size_t kMostNearnessesKept = 65'536;
constexpr std::int32_t kLeast = std::numeric_limits<std::int32_t>::min();

RegionKey DistrictOf(const RegionKey& key) {
  return {key.scope, key.x >> kDistrictShift, key.y >> kDistrictShift, key.z >> kDistrictShift};
}

Vec3 Shown(const Vec3& position) {
  const auto limited = [](double along) {
    return std::clamp(along, -kMaxShownMetres, kMaxShownMetres);
  };
  return {limited(position.x), limited(position.y), limited(position.z)};
}

}  // namespace

WatchedRegion* WatchedRegions::Find(const RegionKey& key) {
  const auto found = regions_.find(key);
  return found == regions_.end() ? nullptr : &found->second;
}

WatchedRegion* WatchedRegions::FindAt(ScopeKey scope, const Vec3& position) {
  const std::optional<RegionKey> key = grid_.RegionOf(scope, position);
  return key ? Find(*key) : nullptr;
}

WatchedRegion& WatchedRegions::Add(const RegionKey& key) {
  if (districts_[DistrictOf(key)]++ == 0) nearness_.clear();
  return regions_[key] = {.key = key};
}

void WatchedRegions::Remove(RegionKey key) {
  regions_.erase(key);
  if (--districts_[DistrictOf(key)] > 0) return;
  districts_.erase(DistrictOf(key));
  nearness_.clear();
}

bool WatchedRegions::IsNear(ContainerKey container, const Box& box) {
  if (nearness_.size() > kMostNearnessesKept) nearness_.clear();
  const auto [entry, is_new] = nearness_.try_emplace(container);
  if (is_new || entry->second.box != box) {
    const Bounds bounds = OrientedBox(box).WorldBounds().GrownBy(grid_.size());
    entry->second = {box, TouchesADistrict(ScopeOf(container), bounds)};
  }
  return entry->second.is_near;
}

bool WatchedRegions::TouchesADistrict(ScopeKey scope, const Bounds& bounds) const {
  const std::optional<RegionKey> lowest = grid_.RegionOf(scope, Shown(bounds.low));
  const std::optional<RegionKey> highest = grid_.RegionOf(scope, Shown(bounds.high));
  if (!lowest || !highest) return true;
  const RegionKey low = DistrictOf(*lowest);
  const RegionKey high = DistrictOf(*highest);
  for (auto next = districts_.lower_bound({scope, low.x, kLeast, kLeast});
       next != districts_.end() && next->first <= high; ++next) {
    const RegionKey& key = next->first;
    if (key.y >= low.y && key.y <= high.y && key.z >= low.z && key.z <= high.z) return true;
  }
  return false;
}

std::string& WatchedRegions::NextEntryOf(WatchedRegion& region) {
  if (region.entry_count++ == 0) changed_.push_back(&region);
  return region.entries;
}

void WatchedRegions::ClearEntries() {
  for (WatchedRegion* region : changed_) {
    region->entries.clear();
    region->entry_count = 0;
  }
  changed_.clear();
}

}  // namespace tessera::worker
