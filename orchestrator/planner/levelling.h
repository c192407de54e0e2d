// Moves units from busy workers to idle ones, where that is worth a move.
#pragma once

#include <vector>

#include "orchestrator/planner/policy.h"

namespace tessera::planner {

// Every move lowers the larger of its two workers' loads by more than noise could explain. The sum
// of squared loads therefore falls with each, and a steady load runs out of moves.
std::vector<Decision> LevelLoad(const Problem& problem, MoveBudget budget);

}  // namespace tessera::planner
