// What a worker keeps for each container that it simulates.
#pragma once

#include <cstdint>

#include "common/ids.h"
#include "common/time.h"
#include "tessera/container.h"
#include "worker/sim/contents.h"
#include "worker/sim/cost_meter.h"
#include "worker/sim/save_history.h"

namespace tessera::worker {

struct OpenContainer {
  ContainerKey index;
  Contents contents;
  std::uint64_t ticks_run = 0;
  // Of the latest tick, by the cheap clock.
  Duration elapsed{};
  CostMeter cost;
  // The game's hold lasts until this tick.
  Tick held_until{};
  ContainerInfo info;
  SaveHistory saves;
};

}  // namespace tessera::worker
