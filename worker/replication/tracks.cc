#include "worker/replication/tracks.h"

#include <utility>

namespace tessera::worker {
namespace {

bool IsTentative(const Track& track) { return track.hops > 0 && !track.reckoner.knows_velocity(); }

feed::Enter EnterOf(const Track& track) {
  return {.id = track.id,
          .hops = track.hops,
          .carrier = track.carrier,
          .tick = track.reckoner.motion().tick,
          .course = track.reckoner.motion().course,
          .kind = track.kind,
          .record_size = static_cast<std::uint16_t>(track.record.size()),
          .has_attitude = static_cast<std::uint8_t>(track.reckoner.attitude().has_value()),
          .is_tentative = static_cast<std::uint8_t>(IsTentative(track))};
}

std::string TailOfEnter(const Track& track) {
  std::string tail = track.record;
  if (const auto& attitude = track.reckoner.attitude()) feed::AppendPlain(*attitude, tail);
  return tail;
}

}  // namespace

template <typename Entry>
void Tracks::Write(WatchedRegion& region, ContainerKey container, const Entry& entry,
                   std::string_view tail) {
  if (region.followers == 0) return;
  std::string& entries = regions_.NextEntryOf(region);
  const std::size_t start = entries.size();
  feed::AppendEntry(entry, entries);
  entries.append(tail);
  bytes_out[container] += (entries.size() - start) * region.followers;
}

Track* Tracks::Find(EntityId id) {
  const auto found = tracks_.find(id);
  return found == tracks_.end() ? nullptr : &found->second;
}

Track& Tracks::Add(EntityId id) { return tracks_[id] = {.id = id}; }

void Tracks::SweepHidden() {
  for (const EntityId id : std::exchange(hidden_, {})) {
    const Track* track = Find(id);
    if (track != nullptr && track->region == nullptr) tracks_.erase(id);
  }
}

void Tracks::Show(Track& track, const Appearance& appearance) {
  track.container = appearance.container;
  if (track.region == appearance.region && track.carrier == appearance.carrier &&
      track.hops == appearance.hops) {
    Update(track, appearance);
  } else {
    Enter(track, appearance);
  }
}

void Tracks::Enter(Track& track, const Appearance& appearance) {
  const bool same_frame = track.region != nullptr && track.carrier == appearance.carrier &&
                          track.region->key.scope == appearance.region->key.scope;
  if (same_frame) {
    track.reckoner.Advance(appearance.fix, tick_hz_, /*must_change=*/true);
    track.reckoner.Turn(appearance.fix);
  } else {
    track.reckoner.Start(appearance.fix);
  }
  if (track.region != appearance.region) Hide(track, feed::LeaveCause::kOutOfSight);
  track.region = appearance.region;
  track.region->members.insert(track.id);
  track.hops = appearance.hops;
  track.kind = appearance.kind;
  track.carrier = appearance.carrier;
  track.record = appearance.record;
  Write(*track.region, track.container, EnterOf(track), TailOfEnter(track));
}

void Tracks::Update(Track& track, const Appearance& appearance) {
  Reckoner& reckoner = track.reckoner;
  WatchedRegion& region = *track.region;
  const Fix& fix = appearance.fix;
  const bool may_have_moved = appearance.has_ticked || fix.position != reckoner.last_position();
  if (may_have_moved && reckoner.Advance(fix, tick_hz_, IsTentative(track))) {
    Write(region, track.container, feed::CourseChange{track.id, reckoner.motion().course});
  }
  if (reckoner.Turn(fix)) {
    const internal::Attitude attitude = reckoner.attitude().value_or(internal::Attitude{});
    Write(region, track.container, feed::AttitudeChange{track.id, attitude});
  }
  if (track.record != appearance.record) {
    track.record = appearance.record;
    const auto size = static_cast<std::uint16_t>(track.record.size());
    Write(region, track.container, feed::FieldsChange{track.id, size}, track.record);
  }
}

void Tracks::Hide(Track& track, feed::LeaveCause cause) {
  WatchedRegion* region = std::exchange(track.region, nullptr);
  if (region == nullptr) return;
  region->members.erase(track.id);
  hidden_.push_back(track.id);
  Write(*region, track.container, feed::Leave{track.id, cause});
}

void Tracks::ShowEvent(WatchedRegion& region, ContainerKey container, const feed::Event& event,
                       std::string_view record) {
  Write(region, container, event, record);
}

void Tracks::HideSilently(WatchedRegion& region) {
  for (const EntityId id : std::exchange(region.members, {})) {
    Find(id)->region = nullptr;
    hidden_.push_back(id);
  }
}

std::string Tracks::SnapshotOf(const WatchedRegion& region) {
  std::string entries;
  for (const EntityId id : region.members) {
    const Track& track = *Find(id);
    const std::size_t start = entries.size();
    feed::AppendEntry(EnterOf(track), entries);
    entries.append(TailOfEnter(track));
    bytes_out[track.container] += entries.size() - start;
  }
  return entries;
}

}  // namespace tessera::worker
