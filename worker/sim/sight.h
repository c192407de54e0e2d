// What the entities on this worker can see: everything as it was when the tick began.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tessera/game.h"
#include "worker/sim/alarms.h"
#include "worker/sim/boarding.h"
#include "worker/sim/neighbour_index.h"
#include "worker/sim/residents.h"
#include "worker/sim/sighting.h"
#include "worker/sim/still_index.h"

namespace tessera::worker {

// What moves is copied in each tick. What lies still is copied once, when Directory::stirred names
// it.
class Sight {
 public:
  // The game's settings must have been applied.
  Sight(const Game::Declarations& game, Residents& residents, const SimulationHost& host);

  // Without a source there are no ghosts. While there is one, call TakeStirredSleepers each tick.
  void SetGhostSource(GhostSource* source) { ghosts_ = source; }

  // A tick asks these in order, once its arrivals are in and its decks are settled.
  // The sleepers that a visitor has come near, in an order that does not depend on placement.
  std::vector<EntityId> FindDisturbed();
  // Once they, and all others, have been woken. No row comes or goes until the game has run.
  void Begin();
  // See Boarding::Begin.
  std::span<const Berth> ghost_berths() const { return ghost_berths_; }

  // For the game code of one container. See internal::NeighbourSource.
  std::size_t FindCandidates(const OpenContainer& asker, std::size_t kind, const Vec3& center,
                             double radius, internal::CandidateCells& cells);

  // Just after a container's game code.
  void OnContainerRun(const OpenContainer& container) {
    if (ghosts_ != nullptr) shared_time_ += ghosts_->OnContainerRun(container);
  }
  // Once the tick has moved its entities, while they are in the cache.
  void End() { NoteStirred(); }

  // The time since Begin that went on work for all containers, though one of them set it off.
  Duration shared_time() const { return shared_time_; }

  // Between ticks. The findable entities that have begun or ceased to lie still, or were edited
  // while they did, since the last call.
  std::vector<EntityId> TakeStirredSleepers();
  // After that: those of a kind that lie still within the radius, ghosts included.
  std::vector<EntityId> FindStillNear(ScopeKey scope, std::size_t kind, const Vec3& center,
                                      double radius);

 private:
  // One kind in one scope.
  using ViewKey = std::pair<ScopeKey, std::size_t>;

  struct View {
    explicit View(const std::function<Duration()>& clock) : moving(clock), still(clock) {}

    NeighbourIndex moving;
    StillIndex still;
  };

  struct StillEntry {
    View* view;
    StillIndex::Slot slot;
  };

  std::span<const GhostColumns> moving_ghosts() const;
  View& ViewOf(ContainerKey container, std::size_t kind);
  void NoteStirred();
  void AddGhosts(const GhostColumns& ghosts);
  void AddIfStill(EntityId id);
  void AddStill(const Sighting& sighting);
  template <typename Visit>
  void ForEachVisitor(Visit visit) const;
  void FindDisturbedAboard(std::vector<EntityId>& disturbed) const;
  void WarnIfNotFindable(std::size_t kind);

  const Game::Declarations& game_;
  Residents& residents_;
  const SimulationHost& host_;
  const bool has_visitors_;
  GhostSource* ghosts_ = nullptr;

  std::map<ViewKey, View> views_;
  absl::flat_hash_map<EntityId, StillEntry> still_;
  Alarms alarms_;
  std::vector<Berth> ghost_berths_;
  std::vector<EntityId> stirred_sleepers_;
  Duration shared_time_{};
  std::vector<bool> warned_;

  // Queries in a row are mostly of one view.
  ViewKey last_key_;
  View* last_view_ = nullptr;
};

}  // namespace tessera::worker
