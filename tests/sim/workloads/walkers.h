// A workload of walkers that count their own ticks.
#pragma once

#include <memory>

#include "tests/sim/workloads/workload.h"

namespace tessera::sim {

struct WalkerOptions {
  int walkers = 40;
  // Metres a second, in cells of 10 m.
  double speed = 8;
  // Chances a second for each entity.
  double jumps = 0;
  double deaths = 0;
  // Chances a second for each to give off a short-lived, transient entity.
  double sparks = 0;
  // See KindOptions.
  double save_seconds = 0;
  // Each entity steps to and fro across the border that it starts on.
  bool jitter = false;
  // The share that starts in one corner cell.
  double crowded = 0;
  // What the prepare hook costs the game's thread, and how much later the content is ready.
  Duration prepare_work{};
  Duration prepare_wait{};
};

std::shared_ptr<const Workload> Walkers(const WalkerOptions& options);
std::shared_ptr<const Workload> ChooseWalkers(Random& random);

}  // namespace tessera::sim
