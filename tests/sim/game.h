// The game that simulated workers run: walkers that count their own ticks.
#pragma once

#include <cstdint>

#include "tessera/game.h"

namespace tessera::sim {

class Cluster;
class WorkerProcess;

struct Walker {
  Vec3 velocity;
  std::uint64_t age = 0;
};

Game MakeGame(Cluster& cluster, WorkerProcess& worker);

}  // namespace tessera::sim
