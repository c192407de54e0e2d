// Chains cohesion groups and portal links into the sets of containers that must share a worker.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/geometry/geometry.h"
#include "orchestrator/telemetry/cohesion.h"

namespace tessera::planner {

struct BoundSet {
  // The first group or link that binds it, such as "group 41".
  std::string name;
  // At least two, in ascending order.
  std::vector<ContainerKey> members;
};

// In order of their first members. Ids that the geometry does not know are skipped.
std::vector<BoundSet> FindBoundSets(const Geometry& geometry,
                                    std::span<const telemetry::CohesionEntry> entries);

}  // namespace tessera::planner
