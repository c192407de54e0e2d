// Makes new entities: a world's first ones, and the rule that every spawn must pass.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "common/geometry/geometry.h"
#include "tessera/game.h"
#include "worker/sim/contents.h"
#include "worker/sim/simulation.h"

namespace tessera::worker {

// Adds a new entity to `table`, unless it must be refused. `container_bytes` is what its container
// holds already.
std::optional<EntityId> SpawnInto(Table& table, std::size_t container_bytes, const Vec3& position,
                                  const void* state, const SimulationHost& host);

// See Simulation::Seed.
std::vector<v1::Batch> RunSeed(const Game::Declarations& game, Layouts& layouts,
                               const Geometry& geometry, const SimulationHost& host);

}  // namespace tessera::worker
