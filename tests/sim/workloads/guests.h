// A workload of clients that log in and out, walk, count and give each other gold, while their
// links and gateways fail too.
#pragma once

#include <memory>

#include "tests/sim/workloads/workload.h"

namespace tessera::sim {

std::shared_ptr<const Workload> ChooseGuests(Random& random);

}  // namespace tessera::sim
