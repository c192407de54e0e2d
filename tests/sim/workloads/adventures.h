// A workload of everything that changes where an entity is: ships with carts on them, parties,
// naps, camps that come and go, dungeons behind portals, and for some seeds an unbounded grid.
#pragma once

#include <memory>

#include "tests/sim/workloads/workload.h"

namespace tessera::sim {

std::shared_ptr<const Workload> ChooseAdventures(Random& random);

}  // namespace tessera::sim
