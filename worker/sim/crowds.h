// Samples where a container's cost lies, so that the orchestrator knows where to cut it.
#pragma once

#include <span>
#include <vector>

#include "worker/sim/samples.h"

namespace tessera::worker {

struct World;

// Of the few heaviest of `containers`, unless they are too light to matter.
std::vector<CrowdSample> SampleCrowds(World& world, std::span<const ContainerSample> containers);

}  // namespace tessera::worker
