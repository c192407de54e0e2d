#include "gateway/interest/coverage.h"

#include <algorithm>
#include <utility>

namespace tessera::gateway {
namespace {

// In regions: how far a viewpoint moves before its regions are chosen again, and so how far beyond
// its radius they are taken on; and how far beyond they have to be before they are given up.
constexpr double kTakeOnRegions = 1.0 / 16;
constexpr double kGiveUpRegions = 3.0 / 16;

}  // namespace

Coverage::~Coverage() {
  for (const Watch& watch : watches_) stage_.Unwatch(*watch.region);
  for (Column* column : columns_) stage_.Unwatch(*column);
}

bool Coverage::Suits(const ViewSettings& settings) const {
  if (!settings.viewpoint || !planned_.viewpoint) return !settings.viewpoint && !planned_.viewpoint;
  const double slack = kTakeOnRegions * stage_.grid().size();
  return settings.scope == planned_.scope && settings.radius == planned_.radius &&
         LengthSquared(*settings.viewpoint - *planned_.viewpoint) <= slack * slack;
}

void Coverage::Update(const ViewSettings& settings, absl::FunctionRef<void(const Watch&)> on_drop) {
  bool has_changed = surveyed_ < stage_.last_birth() && AdoptNewborn();
  surveyed_ = stage_.journal().frame();
  if (!Suits(settings)) {
    ViewSettings before = std::exchange(planned_, settings);
    if (std::exchange(was_refused_, false)) before = {};
    DropDistant(on_drop);
    AddColumns(before);
    AddRegions(before);
    has_changed = true;
  }
  if (has_changed) SortByDistance();
}

template <typename Key>
bool Coverage::Covers(const ViewSettings& settings, double regions, const Key& key) const {
  const RegionGrid& grid = stage_.grid();
  return settings.viewpoint && key.scope == settings.scope &&
         grid.Reaches(*settings.viewpoint, settings.radius + regions * grid.size(), key);
}

// They are watched from before their first change, so that no event in them is missed.
bool Coverage::AdoptNewborn() {
  const std::size_t count_before = watches_.size();
  for (const Column* column : columns_) {
    if (column->last_birth <= surveyed_) continue;
    for (const std::unique_ptr<Region>& region : column->regions) {
      if (region->born() <= surveyed_ || !Covers(planned_, kTakeOnRegions, region->key())) continue;
      stage_.Watch(*region);
      watches_.push_back({.region = region.get(), .version = 0});
    }
  }
  return watches_.size() > count_before;
}

// A column is no farther than any of its regions, so it outlasts their watches.
void Coverage::DropDistant(absl::FunctionRef<void(const Watch&)> on_drop) {
  std::erase_if(watches_, [&](const Watch& watch) {
    if (Covers(planned_, kGiveUpRegions, watch.region->key())) return false;
    on_drop(watch);
    stage_.Unwatch(*watch.region);
    return true;
  });
  std::erase_if(columns_, [&](Column* column) {
    if (Covers(planned_, kGiveUpRegions, column->key)) return false;
    stage_.Unwatch(*column);
    return true;
  });
}

// What was covered before is held already, so only the few at the rim have to be searched for.
void Coverage::AddColumns(const ViewSettings& before) {
  if (!planned_.viewpoint) return;
  const RegionGrid& grid = stage_.grid();
  const double reach = planned_.radius + kTakeOnRegions * grid.size();
  grid.ForEachColumnAround(planned_.scope, *planned_.viewpoint, reach, [&](const ColumnKey& key) {
    if (Covers(before, kTakeOnRegions, key)) return;
    if (std::ranges::find(columns_, key, &Column::key) != columns_.end()) return;
    Column* column = stage_.Watch(key);
    was_refused_ |= column == nullptr;
    if (column == nullptr) return;
    columns_.push_back(column);
    request_ = std::max(request_, column->request);
  });
}

void Coverage::AddRegions(const ViewSettings& before) {
  const std::size_t held = watches_.size();
  for (const Column* column : columns_) {
    for (const std::unique_ptr<Region>& region : column->regions) {
      const RegionKey& key = region->key();
      if (Covers(before, kTakeOnRegions, key) || !Covers(planned_, kTakeOnRegions, key)) continue;
      const std::span old = std::span(watches_).first(held);
      if (std::ranges::find(old, region.get(), &Watch::region) != old.end()) continue;
      stage_.Watch(*region);
      const Version version = region->population() == 0 ? region->version() : kNeverSent;
      watches_.push_back({.region = region.get(), .version = version});
    }
  }
}

void Coverage::SortByDistance() {
  const Vec3 viewpoint = planned_.viewpoint.value_or(Vec3{});
  std::vector<std::pair<double, Watch>> ranked;
  ranked.reserve(watches_.size());
  for (const Watch& watch : watches_) {
    const Vec3 center = stage_.grid().CenterOf(watch.region->key());
    ranked.emplace_back(LengthSquared(center - viewpoint), watch);
  }
  std::ranges::sort(ranked, {}, &std::pair<double, Watch>::first);
  std::ranges::transform(ranked, watches_.begin(), &std::pair<double, Watch>::second);
}

}  // namespace tessera::gateway
