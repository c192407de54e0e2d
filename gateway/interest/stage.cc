#include "gateway/interest/stage.h"

#include <algorithm>
#include <utility>

namespace tessera::gateway {

void Stage::BeginChanges(Tick tick, Instant now) {
  now_ = now;
  journal_.BeginPage(tick, now);
  past_stays_.Forget(now);
}

void Stage::CommitChanges() {
  for (Region* region : changed_) {
    region->Commit(journal_);
    counters_.encoded_bytes += region->latest().size;
  }
  changed_.clear();
  journal_.FinishPage();
  for (const ColumnKey& key : std::exchange(emptied_, {})) RemoveIfUnused(key);
}

void Stage::Show(Seat& seat, const RegionKey& key, const Replica& replica) {
  const bool was_shown = seat.region != nullptr;
  if (was_shown && seat.region->key() == key && seat.shown.kind == replica.kind) {
    return Update(seat, replica);
  }
  Vacate(seat, /*to_another_region=*/true);
  Region& region = RegionIn(ColumnAt(ColumnOf(key)), key);
  seat.shown = replica;
  const std::optional<Slot> slot = region.Seat(seat.shown);
  if (!slot) {
    ++counters_.entities_refused;
    return;
  }
  seat.region = &region;
  seat.slot = *slot;
  seat.since = journal_.frame();
  ChangesOf(region).Enter(*slot, replica, journal_.tick());
  ++counters_.entities;
  counters_.entities_in_views += region.watchers();
  ++(was_shown ? counters_.region_changes : counters_.enters);
}

void Stage::Update(Seat& seat, const Replica& replica) {
  Replica& shown = seat.shown;
  Region& region = *seat.region;
  if (shown.carrier != replica.carrier ||
      shown.attitude.has_value() != replica.attitude.has_value()) {
    ChangesOf(region).Enter(seat.slot, replica, journal_.tick());
    ++counters_.updates;
    shown = replica;
    return;
  }
  Move(seat, replica.motion);
  if (replica.attitude && shown.attitude != replica.attitude) {
    ChangesOf(region).SetAttitude(seat.slot, *replica.attitude);
    ++counters_.updates;
  }
  if (shown.owner != replica.owner) {
    ChangesOf(region).SetOwner(seat.slot, replica.owner);
    ++counters_.updates;
  }
  if (shown.record != replica.record) {
    const v1::KindSchema& kind = schema_.kinds(static_cast<int>(replica.kind));
    ChangesOf(region).SetFields(seat.slot, kind, shown.record, replica.record);
    ++counters_.updates;
  }
  shown = replica;
}

void Stage::Move(Seat& seat, const internal::Motion& motion) {
  if (seat.shown.motion == motion) return;
  ChangesOf(*seat.region).Move(seat.slot, seat.shown.motion, motion, journal_.tick(), tick_hz_);
  seat.shown.motion = motion;
  ++counters_.updates;
}

void Stage::Vacate(Seat& seat, bool to_another_region) {
  Region* region = std::exchange(seat.region, nullptr);
  if (region == nullptr) return;
  ChangesOf(*region).Leave(seat.slot, to_another_region);
  region->Free(seat.slot);
  if (region->population() == 0) emptied_.push_back(ColumnOf(region->key()));
  past_stays_.Add(seat.shown.id, {region->key(), seat.since, journal_.frame()}, now_);
  --counters_.entities;
  counters_.entities_in_views -= region->watchers();
}

void Stage::ShowEvent(const RegionKey& key, std::uint32_t type, const internal::Steps& position,
                      std::string_view record) {
  const auto column = columns_.find(ColumnOf(key));
  if (column == columns_.end()) return;
  Region& region = RegionIn(column->second, key);
  if (!region.AdmitEvent(record.size())) {
    ++counters_.events_refused;
    return;
  }
  ChangesOf(region).Event(type, position, record);
  ++counters_.events;
}

Column* Stage::Watch(const ColumnKey& key) {
  Column& column = ColumnAt(key);
  if (column.watchers == 0) {
    if (counters_.columns == kMaxSubscribedColumns) {
      ++counters_.regions_refused;
      RemoveIfUnused(key);
      return nullptr;
    }
    ++counters_.columns;
    watch_changes_[key] = true;
    column.request = last_request_ + 1;
  }
  ++column.watchers;
  return &column;
}

void Stage::Unwatch(Column& column) {
  if (--column.watchers > 0) return;
  --counters_.columns;
  watch_changes_[column.key] = false;
  RemoveIfUnused(column.key);
}

void Stage::Watch(Region& region) {
  if (region.watchers() == 0) ++counters_.regions;
  region.AddWatcher();
  ++counters_.watches;
  counters_.entities_in_views += region.population();
}

void Stage::Unwatch(Region& region) {
  region.RemoveWatcher();
  if (region.watchers() == 0) --counters_.regions;
  --counters_.watches;
  counters_.entities_in_views -= region.population();
}

std::vector<ColumnKey> Stage::Watched() const {
  std::vector<ColumnKey> keys;
  for (const auto& [key, column] : columns_) {
    if (column.watchers > 0) keys.push_back(key);
  }
  return keys;
}

Stage::WatchChanges Stage::TakeWatchChanges() {
  if (!watch_changes_.empty()) ++last_request_;
  return std::exchange(watch_changes_, {});
}

Column& Stage::ColumnAt(const ColumnKey& key) {
  const auto [entry, is_new] = columns_.try_emplace(key);
  if (is_new) entry->second.key = key;
  return entry->second;
}

Region& Stage::RegionIn(Column& column, const RegionKey& key) {
  for (const std::unique_ptr<Region>& region : column.regions) {
    if (region->key() == key) return *region;
  }
  column.last_birth = last_birth_ = journal_.frame();
  column.regions.push_back(std::make_unique<Region>(key, grid_.CenterOf(key), last_birth_));
  return *column.regions.back();
}

ChunkWriter& Stage::ChangesOf(Region& region) {
  if (region.changes().empty()) changed_.push_back(&region);
  return region.changes();
}

void Stage::RemoveIfUnused(ColumnKey key) {
  const auto found = columns_.find(key);
  if (found == columns_.end() || found->second.watchers > 0) return;
  const auto is_empty = [](const auto& region) { return region->population() == 0; };
  if (std::ranges::all_of(found->second.regions, is_empty)) columns_.erase(found);
}

}  // namespace tessera::gateway
