#include "worker/replication/survey.h"

#include <algorithm>
#include <cmath>

#include "common/geometry/keys.h"
#include "worker/replication/schema.h"
#include "worker/sim/decks.h"
#include "worker/sim/game_code_scope.h"
#include "worker/sim/records.h"

namespace tessera::worker {
namespace {

using feed::LeaveCause;

// An entity can be far outside its container's box, so even a distant one is read this often.
constexpr std::uint64_t kRoundsBetweenDistantVisits = 32;

bool IsLiving(const Table& table) {
  return table.layout().kind != nullptr && table.presence() != v1::PRESENCE_ENDED;
}

Quaternion WorldRotationOf(const Resident& resident) {
  const Pose mount =
      MountOf(*resident.kind(), resident.position(), resident.table->StateAt(resident.row));
  return resident.floor().frame.rotation * mount.rotation;
}

// The carrier that it is on, through any others, or else itself.
Resident OutermostOf(const Residents& residents, Resident resident) {
  while (resident.floor().carriage.deck != nullptr) {
    const std::optional<Resident> carrier = residents.FindLiving(resident.floor().key().carrier);
    if (!carrier) break;
    resident = *carrier;
  }
  return resident;
}

}  // namespace

Survey::Survey(World& world, WatchedRegions& regions, Tracks& tracks)
    : world_(world), regions_(regions), tracks_(tracks) {
  for (std::size_t kind = 0; kind < world.game.kinds.size(); ++kind) {
    const std::optional<Deck>& deck = world.game.kinds[kind].deck;
    kinds_.push_back({.replica = ReplicaOf(world.game, kind),
                      .reach = deck ? Length(deck->center) + Length(deck->size) / 2 : 0});
  }
}

Survey::~Survey() { SetActive(false); }

void Survey::Run(const std::vector<RegionKey>& added) {
  SetActive(regions_.size() > 0);
  const std::vector<Track*> seen_before = std::exchange(seen_, {});
  if (world_.bulletin.has_reader) {
    ++round_;
    seen_.reserve(seen_before.size());
    VisitContainers();
    VisitDeparted();
    VisitSleepers(added);
    VisitMissing(seen_before);
    ShowEvents();
    std::erase_if(seen_, [](const Track* track) { return track->region == nullptr; });
  }
  tracks_.SweepHidden();
}

void Survey::SetActive(bool active) {
  if (world_.bulletin.has_reader == active) return;
  world_.bulletin = {.has_reader = active};
  world_.residents.directory().stirred_copy = active ? &stirred_ : nullptr;
  stirred_ = {};
  region_of_sleeper_ = {};
  sleepers_.clear();
  if (!active) return;
  for (const auto& [key, container] : world_.residents.containers()) {
    for (const auto& table : container->contents.ground().tables()) {
      if (!IsIndexed(*table)) continue;
      stirred_.insert(stirred_.end(), table->ids().begin(), table->ids().end());
    }
  }
}

bool Survey::IsIndexed(const Table& table) const {
  return IsLiving(table) && !table.is_awake() && table.floor().is_ground() &&
         !table.layout().kind->deck && kinds_[table.key().slot].replica != nullptr;
}

void Survey::Reindex(EntityId id) {
  const auto old = region_of_sleeper_.extract(id);
  if (old) sleepers_.erase({old.mapped(), id});
  const std::optional<Resident> resident = world_.residents.Find(id);
  if (resident && IsIndexed(*resident->table)) {
    const auto key = regions_.grid().RegionOf(ScopeOf(resident->container()), resident->position());
    if (key) {
      region_of_sleeper_.emplace(id, *key);
      sleepers_.emplace(*key, id);
    }
  } else if (!old) {
    return;
  }
  Track* track = tracks_.Find(id);
  if (track != nullptr && track->seen_in == round_) return;
  if (resident) {
    const GameCodeScope scope(world_.host, resident->container());
    Visit(OutermostOf(world_.residents, *resident), nullptr);
  }
  if (track != nullptr && track->seen_in != round_) {
    tracks_.Hide(*track, resident && IsLiving(*resident->table) ? LeaveCause::kOutOfSight
                                                                : LeaveCause::kDespawned);
  }
}

void Survey::VisitSleepers(const std::vector<RegionKey>& added) {
  // What Sight has yet to take comes round once more, which does no harm.
  std::vector<EntityId> ids = std::exchange(stirred_, {});
  const std::vector<EntityId>& latest = world_.residents.directory().stirred;
  ids.insert(ids.end(), latest.begin(), latest.end());
  for (const RegionKey& key : added) {
    for (auto next = sleepers_.lower_bound({key, EntityId{}});
         next != sleepers_.end() && next->first == key; ++next) {
      ids.push_back(next->second);
    }
  }
  for (const EntityId id : ids) Reindex(id);
}

void Survey::VisitContainers() {
  const absl::flat_hash_set<ContainerKey> shown_before = std::exchange(shown_in_, {});
  std::uint64_t turn = round_;
  for (const auto& [key, container] : world_.residents.containers()) {
    if (IsBoxless(key)) continue;
    const bool is_due = ++turn % kRoundsBetweenDistantVisits == 0 || shown_before.contains(key);
    if (!is_due && !regions_.IsNear(key, world_.geometry.BoxOf(key))) continue;
    const std::size_t count_before = seen_.size();
    VisitContents(container->contents);
    if (seen_.size() > count_before) shown_in_.insert(key);
  }
}

// Those that leave are shown where they went, so that a gateway which does not see that place
// does not wait for the next owner to show them.
void Survey::VisitDeparted() {
  const auto hand_over = [&](EntityId id, bool is_in_sight) {
    Track* track = tracks_.Find(id);
    if (track == nullptr || world_.residents.Find(id)) return;
    is_in_sight |= track->seen_in == round_;
    tracks_.Hide(*track, is_in_sight ? LeaveCause::kHandedOver : LeaveCause::kOutOfSight);
  };
  for (auto& [key, contents] : world_.residents.departed()) {
    VisitContents(contents);
    contents.ForEachTable([&](const Table& table) {
      for (const EntityId id : table.ids()) hand_over(id, /*is_in_sight=*/false);
    });
  }
  for (const EntityId id : std::exchange(world_.bulletin.handed_over, {})) {
    hand_over(id, /*is_in_sight=*/true);
  }
}

void Survey::VisitMissing(const std::vector<Track*>& seen_before) {
  for (Track* track : seen_before) {
    if (track->seen_in == round_ || track->region == nullptr) continue;
    const std::optional<Resident> resident = world_.residents.FindLiving(track->id);
    if (resident) {
      const GameCodeScope scope(world_.host, resident->container());
      Visit(OutermostOf(world_.residents, *resident), nullptr);
    }
    if (track->seen_in == round_) continue;
    tracks_.Hide(*track, resident ? LeaveCause::kOutOfSight : LeaveCause::kDespawned);
  }
}

void Survey::ShowEvents() {
  for (const Bulletin::Event& event : std::exchange(world_.bulletin.events, {})) {
    WatchedRegion* region = regions_.FindAt(ScopeOf(event.container), event.position);
    if (region == nullptr) continue;
    const Vec3 offset = event.position - regions_.grid().CenterOf(region->key);
    tracks_.ShowEvent(*region, event.container,
                      {.type = static_cast<std::uint32_t>(event.type),
                       .position = internal::ToSteps(offset),
                       .record_size = static_cast<std::uint16_t>(event.record.size())},
                      event.record);
  }
}

void Survey::VisitContents(Contents& contents) {
  const GameCodeScope scope(world_.host, contents.container());
  VisitFloor(contents.ground(), nullptr);
  for (auto& [key, floor] : contents.carried()) {
    // Its riders are on their way to a carrier that is elsewhere.
    if (floor.carriage.deck == nullptr) VisitFloor(floor, nullptr);
  }
}

void Survey::VisitFloor(Floor& floor, const Anchor* anchor) {
  for (const auto& table : floor.tables()) {
    if (!IsLiving(*table) || IsIndexed(*table)) continue;
    if (kinds_[table->key().slot].replica == nullptr && !table->layout().kind->deck) continue;
    for (std::uint32_t row = 0; row < table->size(); ++row) Visit({table.get(), row}, anchor);
  }
}

void Survey::Visit(const Resident& resident, const Anchor* anchor) {
  if (!IsLiving(*resident.table)) return;
  const bool is_replicated = kinds_[resident.table->key().slot].replica != nullptr;
  const Track* track = is_replicated ? Show(resident, anchor) : nullptr;
  if (!resident.kind()->deck || (is_replicated && track == nullptr)) return;
  const Anchor own = is_replicated ? AnchorOf(resident, *track, anchor) : Anchor{};
  auto& floors = resident.floor().contents().carried();
  for (auto next = floors.lower_bound({resident.id()});
       next != floors.end() && next->first.carrier == resident.id(); ++next) {
    VisitFloor(next->second, is_replicated ? &own : anchor);
  }
}

Track* Survey::Show(const Resident& resident, const Anchor* anchor) {
  Track* track = tracks_.Find(resident.id());
  if (track != nullptr && track->seen_in == round_) {
    return track->region != nullptr ? track : nullptr;
  }
  WatchedRegion* region = anchor != nullptr ? anchor->region : RegionFor(resident, track);
  if (region == nullptr || !IsFinite(resident.WorldPosition())) return nullptr;
  if (track == nullptr) track = &tracks_.Add(resident.id());

  const Table& table = *resident.table;
  const Fix fix = FixOf(resident, anchor, *region);
  record_.clear();
  PackRecord(kinds_[table.key().slot].replica->fields, table.StateAt(resident.row), record_);
  const bool has_ticked = fix.is_asleep || fix.tick_interval == 1 ||
                          Raw(fix.tick) % fix.tick_interval == table.key().turn;
  tracks_.Show(*track, {.region = region,
                        .container = resident.container(),
                        .hops = table.hops()[resident.row],
                        .kind = static_cast<std::uint32_t>(table.key().slot),
                        .carrier = anchor != nullptr ? anchor->id : EntityId{},
                        .fix = fix,
                        .has_ticked = has_ticked,
                        .record = record_});
  track->seen_in = round_;
  if (!IsIndexed(table)) seen_.push_back(track);
  return track;
}

WatchedRegion* Survey::RegionFor(const Resident& resident, const Track* track) {
  const ScopeKey scope = ScopeOf(resident.container());
  const Vec3 position = resident.WorldPosition();
  // A sleeper is shown where it is indexed, and one that leaves where its next owner will show it.
  const bool may_stay = track != nullptr && track->region != nullptr &&
                        !IsIndexed(*resident.table) &&
                        resident.floor().contents().directory() != nullptr;
  if (may_stay && regions_.grid().Keeps(track->region->key, scope, position)) return track->region;
  return regions_.FindAt(scope, position);
}

Fix Survey::FixOf(const Resident& resident, const Anchor* anchor,
                  const WatchedRegion& region) const {
  const internal::KindDeclaration& kind = *resident.kind();
  const Vec3 in_world = resident.WorldPosition();
  Fix fix{.tick = world_.tick, .tick_interval = kind.tick_interval};
  if (anchor != nullptr) {
    const bool is_aboard = resident.floor().key().carrier == anchor->id;
    fix.position = is_aboard ? resident.position() : anchor->truth.ToLocal(in_world);
    fix.target = anchor->shown.ToLocal(in_world);
  } else {
    fix.position = in_world;
    fix.origin = regions_.grid().CenterOf(region.key);
    fix.target = in_world - fix.origin;
  }
  // A sleeper on a carrier that is not shown still moves.
  fix.is_asleep = !resident.table->is_awake() &&
                  resident.floor().key().carrier == (anchor != nullptr ? anchor->id : EntityId{});

  if (kind.deck || kind.rotation || !resident.floor().is_ground()) {
    const Quaternion frame = anchor != nullptr ? anchor->truth.rotation : Quaternion{};
    const Quaternion rotation = Inverse(frame) * WorldRotationOf(resident);
    fix.yaw_degrees = internal::YawDegreesOf(rotation);
    if (kind.deck) fix.rotation = rotation;
    fix.reach = kinds_[resident.table->key().slot].reach;
  } else if (kind.yaw_degrees) {
    const double yaw = kind.yaw_degrees(resident.table->StateAt(resident.row));
    fix.yaw_degrees = std::isfinite(yaw) ? yaw : 0;
  }
  return fix;
}

Survey::Anchor Survey::AnchorOf(const Resident& carrier, const Track& track,
                                const Anchor* below) const {
  const Pose base =
      below != nullptr ? below->shown : Pose{regions_.grid().CenterOf(track.region->key)};
  const Vec3 offset = internal::PositionAt(track.reckoner.motion(),
                                           static_cast<double>(Raw(world_.tick)), world_.tick_hz);
  const Quaternion attitude =
      internal::ToQuaternion(track.reckoner.attitude().value_or(internal::Attitude{0, 0, 0, 1}));
  return {.id = track.id,
          .region = track.region,
          .truth = {carrier.WorldPosition(), WorldRotationOf(carrier)},
          .shown = {base.ToWorld(offset), base.rotation * attitude}};
}

}  // namespace tessera::worker
