#include "worker/replication/watched_columns.h"

#include <limits>

#include "common/geometry/keys.h"

namespace tessera::worker {
namespace {

// A district is eight columns wide.
constexpr int kDistrictShift = 3;
constexpr std::size_t kMostNearnessesKept = 65'536;
constexpr std::int32_t kLeast = std::numeric_limits<std::int32_t>::min();

ColumnKey DistrictOf(const ColumnKey& key) {
  return {key.scope, key.x >> kDistrictShift, key.y, key.z >> kDistrictShift};
}

Vec3 Shown(const Vec3& position) {
  const auto limited = [](double along) {
    return std::clamp(along, -kMaxShownMetres, kMaxShownMetres);
  };
  return {limited(position.x), limited(position.y), limited(position.z)};
}

}  // namespace

WatchedColumn* WatchedColumns::Find(const ColumnKey& key) {
  const auto found = columns_.find(key);
  return found == columns_.end() ? nullptr : &found->second;
}

Spot WatchedColumns::SpotAt(ScopeKey scope, const Vec3& position) {
  const std::optional<RegionKey> region = grid_.RegionOf(scope, position);
  return region ? Spot{Find(ColumnOf(*region)), *region} : Spot{};
}

std::vector<WatchedColumn*> WatchedColumns::Around(ScopeKey scope, const Vec3& position) {
  std::vector<WatchedColumn*> columns;
  if (!RegionGrid::IsShown(position)) return columns;
  grid_.ForEachColumnAround(scope, position, 0, [&](const ColumnKey& key) {
    if (WatchedColumn* column = Find(key)) columns.push_back(column);
  });
  return columns;
}

WatchedColumn& WatchedColumns::Add(const ColumnKey& key) {
  if (districts_[DistrictOf(key)]++ == 0) nearness_.clear();
  return columns_[key] = {.key = key};
}

void WatchedColumns::Remove(const ColumnKey& key) {
  const ColumnKey district = DistrictOf(key);
  columns_.erase(key);
  if (--districts_[district] > 0) return;
  districts_.erase(district);
  nearness_.clear();
}

bool WatchedColumns::IsNear(ContainerKey container, const Box& box) {
  if (nearness_.size() > kMostNearnessesKept) nearness_.clear();
  const auto [entry, is_new] = nearness_.try_emplace(container);
  if (is_new || entry->second.box != box) {
    const Bounds bounds = OrientedBox(box).WorldBounds().GrownBy(grid_.size());
    entry->second = {box, TouchesADistrict(ScopeOf(container), bounds)};
  }
  return entry->second.is_near;
}

bool WatchedColumns::TouchesADistrict(ScopeKey scope, const Bounds& bounds) const {
  const std::optional<RegionKey> lowest = grid_.RegionOf(scope, Shown(bounds.low));
  const std::optional<RegionKey> highest = grid_.RegionOf(scope, Shown(bounds.high));
  if (!lowest || !highest) return true;
  const ColumnKey low = DistrictOf(ColumnOf(*lowest));
  const ColumnKey high = DistrictOf(ColumnOf(*highest));
  for (auto next = districts_.lower_bound({scope, low.x, kLeast, kLeast});
       next != districts_.end() && next->first <= high; ++next) {
    const ColumnKey& key = next->first;
    if (key.y >= low.y && key.y <= high.y && key.z >= low.z && key.z <= high.z) return true;
  }
  return false;
}

News& WatchedColumns::NextNewsOf(WatchedColumn& column) {
  if (column.news.count++ == 0) changed_.push_back(&column);
  return column.news;
}

void WatchedColumns::ClearNews() {
  for (WatchedColumn* column : changed_) {
    column->news.courses.clear();
    column->news.entries.clear();
    column->news.count = 0;
  }
  changed_.clear();
}

}  // namespace tessera::worker
