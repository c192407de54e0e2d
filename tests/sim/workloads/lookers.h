// A workload of entities that look about them, and check what they see.
#pragma once

#include <memory>

#include "tests/sim/workloads/workload.h"

namespace tessera::sim {

std::shared_ptr<const Workload> ChooseLookers(Random& random);

}  // namespace tessera::sim
