#include "worker/replication/survey.h"

#include "common/geometry/keys.h"

namespace tessera::worker {
namespace {

using feed::LeaveCause;

// An entity can be far outside its container's box, so even a distant one is read this often.
constexpr std::uint64_t kRoundsBetweenDistantVisits = 32;

}  // namespace

void Survey::Run(const std::vector<ColumnKey>& added) {
  SetActive(columns_.size() > 0);
  reader_.BeginRound();
  if (world_.bulletin.has_reader) {
    ++round_;
    VisitContainers();
    VisitDeparted();
    VisitSleepers(added);
    for (const Track* missing : reader_.expected()) {
      if (missing != nullptr && missing->is_shown()) Revisit(missing->id);
    }
    ShowAbsences();
    ShowEvents();
  }
  tracks_.SweepHidden();
}

void Survey::SetActive(bool active) {
  if (world_.bulletin.has_reader == active) return;
  world_.bulletin = {.has_reader = active};
  world_.residents.directory().stirred_copy = active ? &stirred_ : nullptr;
  stirred_ = {};
  column_of_sleeper_ = {};
  sleepers_.clear();
  unindexed_.clear();
  if (!active) return;
  for (const auto& [key, container] : world_.residents.containers()) unindexed_.insert(key);
}

void Survey::VisitContainers() {
  const absl::flat_hash_set<ContainerKey> shown_before = std::exchange(shown_in_, {});
  std::uint64_t turn = round_;
  for (const auto& [key, container] : world_.residents.containers()) {
    if (IsBoxless(key)) continue;
    const bool is_due = ++turn % kRoundsBetweenDistantVisits == 0 || shown_before.contains(key);
    if (!is_due && !columns_.IsNear(key, world_.geometry.BoxOf(key))) continue;
    const std::size_t count_before = reader_.read_count();
    reader_.ReadContents(container->contents);
    if (reader_.read_count() > count_before) shown_in_.insert(key);
    if (unindexed_.erase(key) == 0) continue;
    for (const auto& table : container->contents.ground().tables()) {
      if (!reader_.IsStill(*table)) continue;
      stirred_.insert(stirred_.end(), table->ids().begin(), table->ids().end());
    }
  }
}

// Those that leave are shown where they went, so that a gateway which does not see that place
// does not wait for the next owner to show them.
void Survey::VisitDeparted() {
  const auto hand_over = [&](EntityId id, bool is_in_sight) {
    Track* track = tracks_.Find(id);
    if (track == nullptr || world_.residents.Find(id)) return;
    is_in_sight |= reader_.HasRead(*track);
    reader_.Forget(*track);
    tracks_.Hide(*track, is_in_sight ? LeaveCause::kHandedOver : LeaveCause::kOutOfSight);
  };
  for (auto& [key, contents] : world_.residents.departed()) {
    reader_.ReadContents(contents);
    contents.ForEachTable([&](Table& table) {
      for (std::uint32_t row = 0; row < table.size(); ++row) {
        if (reader_.IsStill(table)) reader_.Read({&table, row});
        hand_over(table.ids()[row], /*is_in_sight=*/false);
      }
    });
  }
  for (const EntityId id : std::exchange(world_.bulletin.handed_over, {})) {
    hand_over(id, /*is_in_sight=*/true);
  }
}

void Survey::VisitSleepers(const std::vector<ColumnKey>& added) {
  // What Sight has yet to take comes round once more, which does no harm.
  std::vector<EntityId> ids = std::exchange(stirred_, {});
  const std::vector<EntityId>& latest = world_.residents.directory().stirred;
  ids.insert(ids.end(), latest.begin(), latest.end());
  for (const ColumnKey& key : added) {
    for (auto next = sleepers_.lower_bound({key, EntityId{}});
         next != sleepers_.end() && next->first == key; ++next) {
      ids.push_back(next->second);
    }
  }
  for (const EntityId id : ids) Reindex(id);
}

void Survey::Reindex(EntityId id) {
  const auto old = column_of_sleeper_.extract(id);
  if (old) sleepers_.erase({old.mapped(), id});
  const std::optional<Resident> resident = world_.residents.Find(id);
  const bool is_still = resident && reader_.IsStill(*resident->table);
  if (is_still) {
    const ScopeKey scope = ScopeOf(resident->container());
    if (const auto region = columns_.grid().RegionOf(scope, resident->position())) {
      column_of_sleeper_.emplace(id, ColumnOf(*region));
      sleepers_.emplace(ColumnOf(*region), id);
    }
  }
  if (is_still || old) Revisit(id);
}

void Survey::Revisit(EntityId id) {
  Track* track = tracks_.Find(id);
  if (track != nullptr && reader_.HasRead(*track)) return;
  const std::optional<Resident> resident = world_.residents.FindLiving(id);
  if (resident) reader_.Read(*resident);
  if (track == nullptr || reader_.HasRead(*track)) return;
  tracks_.Hide(*track, resident ? LeaveCause::kOutOfSight : LeaveCause::kDespawned);
}

// A gateway goes on showing an entity that is handed over until it hears from the next owner, even
// if that one's first tick ends it or takes it out of sight.
void Survey::ShowAbsences() {
  for (const Bulletin::Arrival& arrival : std::exchange(world_.bulletin.arrivals, {})) {
    for (WatchedColumn* column : columns_.Around(ScopeOf(arrival.container), arrival.position)) {
      Revisit(arrival.id);
      const Track* track = tracks_.Find(arrival.id);
      if (track != nullptr && track->spot.column == column) continue;
      const bool lives = track != nullptr || world_.residents.FindLiving(arrival.id);
      tracks_.ShowAbsence(*column, arrival.container,
                          {arrival.id, arrival.hops, static_cast<std::uint8_t>(!lives)});
    }
  }
}

void Survey::ShowEvents() {
  for (const Bulletin::Event& event : std::exchange(world_.bulletin.events, {})) {
    const Spot spot = columns_.SpotAt(ScopeOf(event.container), event.position);
    if (spot.column == nullptr) continue;
    const Vec3 offset = event.position - columns_.grid().CenterOf(spot.region);
    tracks_.ShowEvent(*spot.column, event.container,
                      {.type = static_cast<std::uint32_t>(event.type),
                       .region = feed::Cube::Of(spot.region),
                       .position = internal::ToSteps(offset),
                       .record_size = static_cast<std::uint16_t>(event.record.size())},
                      event.record);
  }
}

}  // namespace tessera::worker
