#include "worker/replication/tracks.h"

namespace tessera::worker {
namespace {

bool IsTentative(const Track& track) { return track.hops > 0 && !track.reckoner.knows_velocity(); }

feed::Enter EnterOf(const Track& track) {
  return {.id = track.id,
          .hops = track.hops,
          .region = feed::Cube::Of(track.spot.region),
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

feed::Leave LeaveOf(const Track& track, feed::LeaveCause cause) {
  return {track.id, feed::Cube::Of(track.spot.region), cause};
}

}  // namespace

template <typename Entry>
void Tracks::Write(WatchedColumn& column, ContainerKey container, const Entry& entry,
                   std::string_view tail) {
  if (column.followers == 0) return;
  std::string& entries = columns_.NextNewsOf(column).entries;
  const std::size_t start = entries.size();
  feed::AppendEntry(entry, entries);
  entries.append(tail);
  bytes_[container] += (entries.size() - start) * column.followers;
}

void Tracks::WriteCourse(const Track& track) {
  WatchedColumn& column = *track.spot.column;
  if (column.followers == 0) return;
  const feed::CourseChange change{track.id, track.reckoner.motion().course};
  feed::AppendPlain(change, columns_.NextNewsOf(column).courses);
  bytes_[track.container] += sizeof(change) * column.followers;
}

Track* Tracks::Find(EntityId id) {
  const auto found = tracks_.find(id);
  return found == tracks_.end() ? nullptr : &found->second;
}

Track& Tracks::Add(EntityId id) { return tracks_[id] = {.id = id}; }

void Tracks::SweepHidden() {
  for (const EntityId id : std::exchange(hidden_, {})) {
    const Track* track = Find(id);
    if (track != nullptr && !track->is_shown()) tracks_.erase(id);
  }
}

void Tracks::Show(Track& track, const Appearance& appearance) {
  track.container = appearance.container;
  if (track.is_shown() && track.spot.region == appearance.spot.region &&
      track.carrier == appearance.carrier && track.hops == appearance.hops) {
    Update(track, appearance);
  } else {
    Enter(track, appearance);
  }
}

void Tracks::Enter(Track& track, const Appearance& appearance) {
  const bool same_frame = track.is_shown() && track.carrier == appearance.carrier &&
                          track.spot.region.scope == appearance.spot.region.scope;
  if (same_frame) {
    track.reckoner.Advance(appearance.fix, tick_hz_, /*must_change=*/true);
    track.reckoner.Turn(appearance.fix);
  } else {
    track.reckoner.Start(appearance.fix);
  }
  WatchedColumn& column = *appearance.spot.column;
  if (track.spot.column != &column) Hide(track, feed::LeaveCause::kOutOfSight);
  column.members.insert(track.id);
  track.spot = appearance.spot;
  track.hops = appearance.hops;
  track.kind = appearance.kind;
  track.carrier = appearance.carrier;
  track.record = appearance.record;
  Write(column, track.container, EnterOf(track), TailOfEnter(track));
}

void Tracks::Update(Track& track, const Appearance& appearance) {
  Reckoner& reckoner = track.reckoner;
  WatchedColumn& column = *track.spot.column;
  const Fix& fix = appearance.fix;
  const bool may_have_moved = appearance.has_ticked || fix.position != reckoner.last_position();
  if (may_have_moved && reckoner.Advance(fix, tick_hz_, IsTentative(track))) WriteCourse(track);
  if (reckoner.Turn(fix)) {
    const internal::Attitude attitude = reckoner.attitude().value_or(internal::Attitude{});
    Write(column, track.container, feed::AttitudeChange{track.id, attitude});
  }
  if (track.record != appearance.record) {
    track.record = appearance.record;
    const auto size = static_cast<std::uint16_t>(track.record.size());
    Write(column, track.container, feed::FieldsChange{track.id, size}, track.record);
  }
}

void Tracks::Hide(Track& track, feed::LeaveCause cause) {
  WatchedColumn* column = std::exchange(track.spot.column, nullptr);
  if (column == nullptr) return;
  column->members.erase(track.id);
  hidden_.push_back(track.id);
  Write(*column, track.container, LeaveOf(track, cause));
}

void Tracks::ShowEvent(WatchedColumn& column, ContainerKey container, const feed::Event& event,
                       std::string_view record) {
  Write(column, container, event, record);
}

void Tracks::ShowAbsence(WatchedColumn& column, ContainerKey container,
                         const feed::Absence& absence) {
  Write(column, container, absence);
}

void Tracks::HideSilently(WatchedColumn& column) {
  for (const EntityId id : std::exchange(column.members, {})) {
    tracks_.at(id).spot.column = nullptr;
    hidden_.push_back(id);
  }
}

News Tracks::SnapshotOf(const WatchedColumn& column) {
  News snapshot{.count = column.members.size()};
  for (const EntityId id : column.members) {
    const Track& track = tracks_.at(id);
    const std::size_t start = snapshot.bytes();
    feed::AppendEntry(EnterOf(track), snapshot.entries);
    snapshot.entries.append(TailOfEnter(track));
    bytes_[track.container] += snapshot.bytes() - start;
  }
  return snapshot;
}

News Tracks::FarewellOf(const WatchedColumn& column) {
  News farewell{.count = column.members.size()};
  for (const EntityId id : column.members) {
    const Track& track = tracks_.at(id);
    const std::size_t start = farewell.bytes();
    feed::AppendEntry(LeaveOf(track, feed::LeaveCause::kOutOfSight), farewell.entries);
    bytes_[track.container] += farewell.bytes() - start;
  }
  return farewell;
}

}  // namespace tessera::worker
