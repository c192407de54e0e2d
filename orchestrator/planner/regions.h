// Shares unowned units among workers, in compact regions.
#pragma once

#include "orchestrator/planner/problem.h"

namespace tessera::planner {

// Units with load are shared so that loads come out even. Empty ones are then shared so that
// container counts do, as far as they can: any of them may fill up later.
void PlaceInRegions(Problem& problem);

}  // namespace tessera::planner
