#include "worker/replication/entity_reader.h"

#include <cmath>

#include "common/geometry/keys.h"
#include "common/prefetch.h"
#include "worker/replication/schema.h"
#include "worker/sim/decks.h"
#include "worker/sim/game_code_scope.h"
#include "worker/sim/records.h"

namespace tessera::worker {
namespace {

bool IsLiving(const Table& table) {
  return table.layout().kind != nullptr && table.presence() != v1::PRESENCE_ENDED;
}

Quaternion WorldRotationOf(const Resident& resident) {
  const Pose mount =
      MountOf(*resident.kind(), resident.position(), resident.table->StateAt(resident.row));
  return resident.floor().frame.rotation * mount.rotation;
}

void Unlist(const Track& track, std::vector<Track*>& list) {
  if (track.order < list.size() && list[track.order] == &track) list[track.order] = nullptr;
}

}  // namespace

EntityReader::EntityReader(World& world, WatchedColumns& columns, Tracks& tracks)
    : world_(world), columns_(columns), tracks_(tracks) {
  for (std::size_t kind = 0; kind < world.game.kinds.size(); ++kind) {
    kinds_.push_back({ReplicaOf(world.game, kind), ReachOf(world.game.kinds[kind])});
  }
}

bool EntityReader::IsStill(const Table& table) const {
  return IsLiving(table) && !table.is_awake() && table.floor().is_ground() &&
         !table.layout().kind->deck && kinds_[table.key().slot].replica != nullptr;
}

void EntityReader::BeginRound() {
  ++round_;
  expected_.swap(read_);
  read_.clear();
  next_expected_ = 0;
}

void EntityReader::Forget(const Track& track) { Unlist(track, read_); }

void EntityReader::ReadContents(Contents& contents) {
  const GameCodeScope scope(world_.host, contents.container());
  ReadFloor(contents.ground(), nullptr);
  for (auto& [key, floor] : contents.carried()) {
    // Its riders are on their way to a carrier that is elsewhere.
    if (floor.carriage.deck == nullptr) ReadFloor(floor, nullptr);
  }
}

void EntityReader::Read(const Resident& resident) {
  const GameCodeScope scope(world_.host, resident.container());
  Resident outermost = resident;
  while (outermost.floor().carriage.deck != nullptr) {
    const auto carrier = world_.residents.FindLiving(outermost.floor().key().carrier);
    if (!carrier) break;
    outermost = *carrier;
  }
  if (!IsLiving(*outermost.table)) return;
  Sheet sheet = SheetOf(*outermost.table, nullptr);
  ReadRow(outermost, sheet);
}

void EntityReader::ReadFloor(Floor& floor, const Anchor* anchor) {
  for (const auto& table : floor.tables()) {
    if (table->empty() || !IsLiving(*table) || IsStill(*table)) continue;
    Sheet sheet = SheetOf(*table, anchor);
    if (sheet.kind.replica == nullptr && !table->layout().kind->deck) continue;
    for (std::uint32_t row = 0; row < table->size(); ++row) ReadRow({table.get(), row}, sheet);
  }
}

EntityReader::Sheet EntityReader::SheetOf(const Table& table, const Anchor* anchor) const {
  const Contents& contents = table.floor().contents();
  const Kind& kind = kinds_[table.key().slot];
  const EntityId carrier = anchor != nullptr ? anchor->id : EntityId{};
  // A sleeper on a carrier that is not shown still moves.
  const Fix fix{.tick = world_.tick,
                .is_asleep = !table.is_awake() && table.floor().key().carrier == carrier,
                .tick_interval = table.layout().kind->tick_interval,
                .reach = kind.reach};
  const bool has_ticked = !table.is_awake() || fix.tick_interval == 1 ||
                          Raw(fix.tick) % fix.tick_interval == table.key().turn;
  const bool has_departed = contents.directory() == nullptr;
  return {.anchor = anchor,
          .kind = kind,
          .scope = ScopeOf(contents.container()),
          .is_still = IsStill(table),
          // A sleeper is shown where it is indexed, and a leaver where its next owner will show it.
          .has_hysteresis = !IsStill(table) && !has_departed,
          .appearance = {.container = contents.container(),
                         .kind = static_cast<std::uint32_t>(table.key().slot),
                         .carrier = carrier,
                         .fix = fix,
                         .has_ticked = has_ticked}};
}

void EntityReader::ReadRow(const Resident& resident, Sheet& sheet) {
  const bool carries = resident.kind()->deck.has_value();
  if (sheet.kind.replica == nullptr) {
    if (carries) ReadRiders(resident, sheet.anchor);
  } else if (const Track* track = Show(resident, sheet); track != nullptr && carries) {
    const Anchor anchor = AnchorOf(resident, *track, sheet.anchor);
    ReadRiders(resident, &anchor);
  }
}

void EntityReader::ReadRiders(const Resident& carrier, const Anchor* anchor) {
  auto& floors = carrier.floor().contents().carried();
  for (auto next = floors.lower_bound({carrier.id()});
       next != floors.end() && next->first.carrier == carrier.id(); ++next) {
    ReadFloor(next->second, anchor);
  }
}

const Track* EntityReader::Show(const Resident& resident, Sheet& sheet) {
  Track* track = FindTrack(resident.id());
  if (track != nullptr && HasRead(*track)) return track->is_shown() ? track : nullptr;
  const Vec3 in_world = resident.WorldPosition();
  Appearance& appearance = sheet.appearance;
  appearance.spot = SpotFor(in_world, sheet, track);
  if (appearance.spot.column == nullptr) return nullptr;

  appearance.hops = resident.table->hops()[resident.row];
  TakeFix(resident, in_world, sheet);
  if (const auto& fields = sheet.kind.replica->fields; !fields.empty()) {
    record_.clear();
    PackRecord(fields, resident.table->StateAt(resident.row), record_);
    appearance.record = record_;
  }
  if (track == nullptr) track = &tracks_.Add(resident.id());
  tracks_.Show(*track, appearance);
  NoteRead(*track, sheet.is_still);
  return track;
}

// Most are found without a look-up, and are in the cache by then.
Track* EntityReader::FindTrack(EntityId id) {
  if (next_expected_ < expected_.size()) {
    PrefetchAhead(expected_, next_expected_);
    Track* guess = expected_[next_expected_];
    if (guess != nullptr && guess->id == id) return guess;
  }
  return tracks_.Find(id);
}

void EntityReader::NoteRead(Track& track, bool is_still) {
  if (track.read_in == round_ - 1) next_expected_ = track.order + 1;
  Unlist(track, expected_);
  track.read_in = round_;
  track.order = read_.size();
  if (!is_still) read_.push_back(&track);
}

Spot EntityReader::SpotFor(const Vec3& position, const Sheet& sheet, const Track* track) {
  if (sheet.anchor != nullptr) return IsFinite(position) ? sheet.anchor->spot : Spot{};
  const bool stays = sheet.has_hysteresis && track != nullptr && track->is_shown() &&
                     columns_.grid().Keeps(track->spot.region, sheet.scope, position);
  return stays ? track->spot : columns_.SpotAt(sheet.scope, position);
}

void EntityReader::TakeFix(const Resident& resident, const Vec3& in_world, Sheet& sheet) const {
  const Anchor* anchor = sheet.anchor;
  Fix& fix = sheet.appearance.fix;
  if (anchor != nullptr) {
    const bool is_aboard = resident.floor().key().carrier == anchor->id;
    fix.position = is_aboard ? resident.position() : anchor->truth.ToLocal(in_world);
    fix.target = anchor->shown.ToLocal(in_world);
  } else {
    fix.position = in_world;
    fix.origin = columns_.grid().CenterOf(sheet.appearance.spot.region);
    fix.target = in_world - fix.origin;
  }

  const internal::KindDeclaration& kind = *resident.kind();
  if (kind.deck || kind.rotation || !resident.floor().is_ground()) {
    const Quaternion frame = anchor != nullptr ? anchor->truth.rotation : Quaternion{};
    const Quaternion rotation = Inverse(frame) * WorldRotationOf(resident);
    fix.yaw_degrees = internal::YawDegreesOf(rotation);
    if (kind.deck) fix.rotation = rotation;
  } else if (kind.yaw_degrees) {
    const double yaw = kind.yaw_degrees(resident.table->StateAt(resident.row));
    fix.yaw_degrees = std::isfinite(yaw) ? yaw : 0;
  }
}

EntityReader::Anchor EntityReader::AnchorOf(const Resident& carrier, const Track& track,
                                            const Anchor* below) const {
  const Pose base =
      below != nullptr ? below->shown : Pose{columns_.grid().CenterOf(track.spot.region)};
  const Vec3 offset = internal::PositionAt(track.reckoner.motion(),
                                           static_cast<double>(Raw(world_.tick)), world_.tick_hz);
  const Quaternion attitude =
      internal::ToQuaternion(track.reckoner.attitude().value_or(internal::Attitude{0, 0, 0, 1}));
  return {.id = track.id,
          .spot = track.spot,
          .truth = {carrier.WorldPosition(), WorldRotationOf(carrier)},
          .shown = {base.ToWorld(offset), base.rotation * attitude}};
}

}  // namespace tessera::worker
