// A workload of traders who roam, chat, pay each other, retire to cellars, and die.
#pragma once

#include <memory>

#include "tests/sim/workloads/workload.h"

namespace tessera::sim {

std::shared_ptr<const Workload> ChooseTraders(Random& random);

}  // namespace tessera::sim
