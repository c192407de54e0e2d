// Words for why a balancing pass leaves the mesh as it is.
#pragma once

#include <string>

#include "orchestrator/planner/problem.h"

namespace tessera::planner {

// These are also said of single containers.
inline constexpr const char* kNoWorkerAccepts = "no worker is accepting containers";
inline constexpr const char* kRebalancingIsOff = "rebalancing is off, since planner.max_moves is 0";
inline constexpr const char* kWaitingForReports = "the planner is waiting for the first reports";

// For a policy that evens out load, and has found no move. The words hold no figures, so they stay
// the same for as long as the cause does.
std::string WhyEvennessRests(const Problem& problem);

}  // namespace tessera::planner
