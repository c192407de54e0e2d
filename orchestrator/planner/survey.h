// One moment's facts about a mesh, gathered by container, and the rules that bind every policy.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/time.h"
#include "orchestrator/planner/bound_sets.h"
#include "orchestrator/planner/loads.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/planner/policy.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::planner {

// kNoSlot for a worker that the fleet does not list.
Slot SlotOf(const Fleet& fleet, WorkerId worker);

// Whether a container is an orphan or a leaving worker's, and may be touched now.
bool NeedsOwner(const Fleet& fleet, const Placement& placement);

struct Survey {
  Survey(const Geometry& geometry, const Fleet& fleet, const telemetry::Board& board,
         const Loads& loads, double base_weight, Instant now);

  // The accepting worker that a bound set should gather on: the one with most of its held
  // containers, and then with most of its load. kNoSlot if none owns a member.
  Slot HomeOf(std::span<const Index> members) const;

  // Gives a container to a worker, here and in the plan's terms.
  Assignment Assign(Index container, Slot to, std::string reason);

  const Fleet& fleet;
  BoundSets sets;
  // By Index.
  std::vector<double> weights;
  std::vector<bool> held;
  // Without units. The containers of leaving workers have no owner in it.
  Problem problem;
};

}  // namespace tessera::planner
