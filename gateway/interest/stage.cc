#include "gateway/interest/stage.h"

#include <algorithm>

namespace tessera::gateway {
namespace {

constexpr Duration kStayMemory = std::chrono::seconds(10);
constexpr std::size_t kMaxPastStays = std::size_t{1} << 20;
// For one region in one frame. Each event counts for its record and a little more.
constexpr std::size_t kMaxEventBytes = std::size_t{64} * 1024;
constexpr std::size_t kBytesOfAnEvent = 8;

}  // namespace

void Stage::BeginChanges(Tick tick, Instant now) {
  ++frame_;
  tick_ = tick;
  now_ = now;
  while (!stay_endings_.empty() && (now - stay_endings_.front().first > kStayMemory ||
                                    stay_endings_.size() > kMaxPastStays)) {
    const auto stays = past_stays_.find(stay_endings_.front().second);
    stays->second.erase(stays->second.begin());
    if (stays->second.empty()) past_stays_.erase(stays);
    stay_endings_.pop_front();
  }
}

void Stage::CommitChanges() {
  for (Region* region : changed_) {
    region->Commit(frame_, tick_);
    counters_.encoded_bytes += region->latest_chunk().size();
    RemoveIfUnused(*region);
  }
  changed_.clear();
}

void Stage::Show(Seat& seat, const RegionKey& key, const Replica& replica) {
  const bool was_shown = seat.region != nullptr;
  if (was_shown && seat.region->key() == key && seat.shown.kind == replica.kind) {
    return Update(seat, replica);
  }
  Vacate(seat, /*to_another_region=*/true);
  Region& region = RegionAt(key);
  seat.shown = replica;
  const std::optional<Slot> slot = region.Seat(seat.shown);
  if (!slot) {
    ++counters_.entities_refused;
    return;
  }
  seat.region = &region;
  seat.slot = *slot;
  seat.since = frame_;
  ChangesOf(region).Enter(*slot, replica, tick_);
  ++counters_.entities;
  ++(was_shown ? counters_.region_changes : counters_.enters);
}

void Stage::Update(Seat& seat, const Replica& replica) {
  Replica& shown = seat.shown;
  Region& region = *seat.region;
  if (shown.carrier != replica.carrier ||
      shown.attitude.has_value() != replica.attitude.has_value()) {
    ChangesOf(region).Enter(seat.slot, replica, tick_);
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
  ChangesOf(*seat.region).Move(seat.slot, seat.shown.motion, motion, tick_, tick_hz_);
  seat.shown.motion = motion;
  ++counters_.updates;
}

void Stage::Vacate(Seat& seat, bool to_another_region) {
  Region* region = std::exchange(seat.region, nullptr);
  if (region == nullptr) return;
  ChangesOf(*region).Leave(seat.slot, to_another_region);
  region->Free(seat.slot);
  past_stays_[seat.shown.id].push_back({region->key(), seat.since, frame_});
  stay_endings_.emplace_back(now_, seat.shown.id);
  --counters_.entities;
}

void Stage::ShowEvent(const RegionKey& key, std::uint32_t type, const internal::Steps& position,
                      std::string_view record) {
  const auto found = regions_.find(key);
  if (found == regions_.end()) return;
  Region& region = found->second;
  if (region.event_bytes >= kMaxEventBytes) {
    ++counters_.events_refused;
    return;
  }
  region.event_bytes += kBytesOfAnEvent + record.size();
  ChangesOf(region).Event(type, position, record);
  ++counters_.events;
}

std::span<const Stay> Stage::PastStaysOf(EntityId id) const {
  const auto found = past_stays_.find(id);
  return found == past_stays_.end() ? std::span<const Stay>() : found->second;
}

Region* Stage::Watch(const RegionKey& key) {
  Region& region = RegionAt(key);
  if (region.watchers == 0) {
    if (counters_.regions == kMaxSubscribedRegions) {
      ++counters_.regions_refused;
      RemoveIfUnused(region);
      return nullptr;
    }
    ++counters_.regions;
    watch_changes_[key] = true;
  }
  ++region.watchers;
  ++counters_.watches;
  return &region;
}

void Stage::Unwatch(Region& region) {
  --counters_.watches;
  if (--region.watchers > 0) return;
  --counters_.regions;
  watch_changes_[region.key()] = false;
  RemoveIfUnused(region);
}

std::vector<RegionKey> Stage::Watched() const {
  std::vector<RegionKey> keys;
  for (const auto& [key, region] : regions_) {
    if (region.watchers > 0) keys.push_back(key);
  }
  std::ranges::sort(keys);
  return keys;
}

Region& Stage::RegionAt(const RegionKey& key) {
  return regions_.try_emplace(key, key, grid_.CenterOf(key)).first->second;
}

ChunkWriter& Stage::ChangesOf(Region& region) {
  if (region.changes().empty()) changed_.push_back(&region);
  return region.changes();
}

void Stage::RemoveIfUnused(const Region& region) {
  if (region.watchers == 0 && region.empty()) regions_.erase(RegionKey(region.key()));
}

}  // namespace tessera::gateway
