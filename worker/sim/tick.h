// One tick of a worker's part of the world, phase by phase.
#pragma once

#include <cstdint>

#include "worker/sim/container_ticker.h"

namespace tessera::worker {

// Entities that are bound for other workers are left in Residents::departed.
void RunTick(World& world, ContainerTicker& ticker, Tick tick, Surroundings& surroundings);

// Lets everything that keeps lists of entities know of those that have come with traits.
void GreetNewcomers(World& world);

}  // namespace tessera::worker
