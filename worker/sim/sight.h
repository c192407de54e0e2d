// What the entities on this worker can see: everything as it was when the tick began.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "tessera/game.h"
#include "worker/sim/boarding.h"
#include "worker/sim/neighbour_index.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

class Sight {
 public:
  // The game's settings must have been applied.
  Sight(const Game::Declarations& game, const Residents& residents, const Geometry& geometry,
        const SimulationHost& host);

  // A tick asks these in order, once its arrivals are in and its decks are settled.
  // The sleepers that a visitor has come near, in an order that does not depend on placement.
  std::vector<EntityId> FindDisturbed();
  // Once they, and all others, have been woken. No row comes or goes until the game has run.
  void Begin();
  // See Boarding::Begin.
  std::span<const Berth> ghost_berths() const { return {}; }

  // For the game code of one container. See internal::NeighbourSource.
  std::size_t FindCandidates(const OpenContainer& asker, std::size_t kind, const Vec3& center,
                             double radius, internal::CandidateCells& cells);

  // The time since Begin that went on work for all containers, though one of them set it off.
  Duration shared_time() const;

 private:
  const Game::Declarations& game_;
  const Residents& residents_;
  const SimulationHost& host_;
  // By scope and kind.
  std::map<std::pair<ScopeKey, std::size_t>, NeighbourIndex> indexes_;
  std::vector<bool> warned_;
};

}  // namespace tessera::worker
