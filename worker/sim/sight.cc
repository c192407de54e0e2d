#include "worker/sim/sight.h"

#include <algorithm>
#include <cmath>

#include "common/log.h"
#include "worker/sim/decks.h"

namespace tessera::worker {
namespace {

double AlarmRadiusOf(const Table& table, std::size_t row) {
  const v1::Traits* traits = table.TraitsAt(row);
  return traits != nullptr ? traits->alarm().radius() : 0;
}

// Calls `visit(scope, table)` for each that has entities in sight.
template <typename Visit>
void ForEachTableInSight(const Residents& residents, Visit visit) {
  for (const auto& [key, container] : residents.containers()) {
    container->contents.ForEachTable([&, scope = ScopeOf(key)](const Table& table) {
      if (!table.empty() && IsInSight(table)) visit(scope, table);
    });
  }
}

template <typename Visit>
void ForEachCandidateWithin(std::span<const internal::CandidateCell> cells, const Vec3& center,
                            double radius, Visit visit) {
  for (const internal::CandidateCell& cell : cells) {
    for (const internal::Candidate& candidate : cell) {
      if (LengthSquared(candidate.position - center) <= radius * radius) visit(candidate);
    }
  }
}

}  // namespace

Sight::Sight(const Game::Declarations& game, Residents& residents, const SimulationHost& host)
    : game_(game),
      residents_(residents),
      host_(host),
      has_visitors_(std::ranges::any_of(game.kinds, &internal::KindDeclaration::wakes_sleepers)),
      alarms_(host.clock),
      warned_(game.kinds.size()) {}

std::span<const GhostColumns> Sight::moving_ghosts() const {
  return ghosts_ != nullptr ? ghosts_->moving() : std::span<const GhostColumns>();
}

Sight::View& Sight::ViewOf(ContainerKey container, std::size_t kind) {
  return views_.try_emplace({ScopeOf(container), kind}, host_.clock).first->second;
}

void Sight::NoteStirred() {
  for (const EntityId id : residents_.directory().TakeStirred()) {
    const auto was_still = still_.extract(id);
    if (was_still) was_still.mapped().view->still.Remove(was_still.mapped().slot);
    alarms_.Clear(id);
    AddIfStill(id);
    if (ghosts_ != nullptr && (was_still || still_.contains(id))) stirred_sleepers_.push_back(id);
  }
}

void Sight::AddIfStill(EntityId id) {
  const std::optional<Resident> resident = residents_.Find(id);
  if (!resident) {
    const auto ghost = ghosts_ != nullptr ? ghosts_->FindStill(id) : std::nullopt;
    if (ghost) AddStill(*ghost);
    return;
  }
  if (!LiesStill(*resident->table) || !IsFinite(resident->position())) return;
  AddStill(SightingOf(*resident->table, resident->row));
  const double radius = AlarmRadiusOf(*resident->table, resident->row);
  if (has_visitors_ && radius > 0) {
    alarms_.Set(id, ScopeOf(resident->container()), resident->position(), radius);
  }
}

void Sight::AddStill(const Sighting& sighting) {
  if (!*game_.kinds[sighting.kind].findable || !IsFinite(sighting.position)) return;
  View& view = ViewOf(sighting.container, sighting.kind);
  still_[sighting.id] = {&view, view.still.Add(sighting.id, sighting.position, sighting.state)};
}

// Calls `visit(scope, position)`.
template <typename Visit>
void Sight::ForEachVisitor(Visit visit) const {
  ForEachTableInSight(residents_, [&](ScopeKey scope, const Table& table) {
    if (!table.is_awake() || !table.layout().kind->wakes_sleepers) return;
    for (const Vec3& position : table.positions()) visit(scope, table.floor().ToWorld(position));
  });
  for (const GhostColumns& ghosts : moving_ghosts()) {
    if (ghosts.asleep || !game_.kinds[ghosts.kind].wakes_sleepers) continue;
    for (const Vec3& position : ghosts.positions) visit(ScopeOf(ghosts.container), position);
  }
}

std::vector<EntityId> Sight::FindDisturbed() {
  std::vector<EntityId> disturbed;
  if (!has_visitors_) return disturbed;
  NoteStirred();
  if (!alarms_.empty()) {
    ForEachVisitor(
        [&](ScopeKey scope, const Vec3& position) { alarms_.SetOff(scope, position, disturbed); });
  }
  FindDisturbedAboard(disturbed);
  std::ranges::sort(disturbed);
  return disturbed;
}

// Riders and carriers do not lie still, so their alarms are set anew in each tick.
void Sight::FindDisturbedAboard(std::vector<EntityId>& disturbed) const {
  Alarms alarms(host_.clock);
  ForEachTableInSight(residents_, [&](ScopeKey scope, const Table& table) {
    if (table.is_awake() || LiesStill(table)) return;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const double radius = AlarmRadiusOf(table, row);
      if (radius <= 0) continue;
      const Vec3 position = table.floor().ToWorld(table.positions()[row]);
      if (IsFinite(position)) alarms.Set(table.ids()[row], scope, position, radius);
    }
  });
  if (alarms.empty()) return;
  ForEachVisitor(
      [&](ScopeKey scope, const Vec3& position) { alarms.SetOff(scope, position, disturbed); });
}

void Sight::Begin() {
  NoteStirred();
  for (auto& [key, view] : views_) view.moving.Clear();
  ForEachTableInSight(residents_, [&](ScopeKey /*scope*/, const Table& table) {
    if (!*table.layout().kind->findable || LiesStill(table)) return;
    ViewOf(table.floor().contents().container(), table.key().slot).moving.Add(table);
  });
  ghost_berths_.clear();
  for (const GhostColumns& ghosts : moving_ghosts()) AddGhosts(ghosts);
  std::erase_if(views_, [](const auto& entry) {
    return entry.second.moving.empty() && entry.second.still.empty();
  });
  last_view_ = nullptr;
  shared_time_ = {};
}

void Sight::AddGhosts(const GhostColumns& ghosts) {
  const internal::KindDeclaration& kind = game_.kinds[ghosts.kind];
  if (*kind.findable) ViewOf(ghosts.container, ghosts.kind).moving.Add(ghosts);
  if (!kind.deck || ghosts.riding) return;
  for (std::size_t index = 0; index < ghosts.ids.size(); ++index) {
    if (!IsFinite(ghosts.positions[index])) continue;
    const std::byte* state = ghosts.states.data() + index * kind.state_size;
    const Pose frame = MountOf(kind, ghosts.positions[index], state);
    ghost_berths_.push_back({ghosts.ids[index], &*kind.deck, frame, ghosts.container});
  }
}

std::size_t Sight::FindCandidates(const OpenContainer& asker, std::size_t kind, const Vec3& center,
                                  double radius, internal::CandidateCells& cells) {
  const ViewKey key{ScopeOf(asker.key), kind};
  if (last_view_ == nullptr || key != last_key_) {
    const auto found = views_.find(key);
    if (found == views_.end()) {
      WarnIfNotFindable(kind);
      return 0;
    }
    last_key_ = key;
    last_view_ = &found->second;
  }
  if (std::isnan(radius) || radius < 0 || !IsFinite(center)) return 0;
  auto& [moving, still] = *last_view_;
  shared_time_ -= moving.build_time() + still.build_time();
  std::size_t count = moving.empty() ? 0 : moving.FindCandidates(center, radius, cells);
  if (!still.empty())
    count += still.FindCandidates(center, radius, std::span(cells).subspan(count));
  shared_time_ += moving.build_time() + still.build_time();
  return count;
}

void Sight::WarnIfNotFindable(std::size_t kind) {
  if (*game_.kinds[kind].findable || warned_[kind]) return;
  log::Error("the game searches for a kind that is not findable, and will find nothing",
             {{"kind", game_.kinds[kind].name}});
  warned_[kind] = true;
}

std::vector<EntityId> Sight::TakeStirredSleepers() {
  NoteStirred();
  return std::exchange(stirred_sleepers_, {});
}

std::vector<EntityId> Sight::FindStillNear(ScopeKey scope, std::size_t kind, const Vec3& center,
                                           double radius) {
  std::vector<EntityId> found;
  const auto view = views_.find({scope, kind});
  if (view == views_.end() || view->second.still.empty()) return found;
  internal::CandidateCells cells;
  const std::size_t count = view->second.still.FindCandidates(center, radius, cells);
  ForEachCandidateWithin(std::span(cells).first(count), center, radius,
                         [&](const internal::Candidate& still) { found.push_back(still.id); });
  return found;
}

}  // namespace tessera::worker
