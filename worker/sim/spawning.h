// Makes new entities: a world's first ones, and the rule that every spawn must pass.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "worker/sim/world.h"

namespace tessera::worker {

struct Newborn {
  std::size_t kind;
  Vec3 position;
  const void* state;
};

// Adds a new entity to `floor`, unless it must be refused. `container_bytes` is what its container
// holds, and is kept up to date.
std::optional<EntityId> SpawnInto(Floor& floor, const Newborn& newborn,
                                  std::size_t& container_bytes, const SimulationHost& host);

// See Simulation::Seed.
std::vector<v1::Batch> RunSeed(const World& world, Tick tick);

}  // namespace tessera::worker
