// The body of GET /api/state.
#pragma once

#include <string>

#include "orchestrator/leases/core.h"

namespace tessera::orchestrator {

std::string StateJson(const Core& core, Instant now);

}  // namespace tessera::orchestrator
