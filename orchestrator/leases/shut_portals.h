// Finds the portals that conflicting pins keep shut.
#pragma once

#include <string>
#include <vector>

#include "orchestrator/leases/core.h"

namespace tessera::orchestrator {

struct ShutPortal {
  std::string portal;
  EntityId holder{};
  // All that has to share a worker for it to open, in ascending order.
  std::vector<ContainerKey> containers;
  // The pins among them, which name more than one worker.
  std::vector<Steering::Pin> pins;
};

std::vector<ShutPortal> FindShutPortals(const Core& core, Instant now);

}  // namespace tessera::orchestrator
