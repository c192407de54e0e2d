// What binds every policy: cohesion, pins, dedicated containers, and workers' wants.
#pragma once

#include <span>
#include <vector>

#include "orchestrator/planner/policy.h"
#include "orchestrator/planner/survey.h"

namespace tessera::planner {

// The worker that an orphan is wanted on, if it is accepting. Otherwise kNoSlot.
Slot WantOf(const Fleet& fleet, const Placement& placement);

// Plans an owner for every container that needs one and is not busy.
void PlaceOrphans(Survey& survey, const Policy& policy);

// Within the budget, plans the moves that bring each of `bound` onto one worker, take pinned
// containers to their pins, and clear the workers of dedicated ones. It forms the survey's units.
void EnforceRules(Survey& survey, std::span<const Party> bound, const Policy& policy);

}  // namespace tessera::planner
