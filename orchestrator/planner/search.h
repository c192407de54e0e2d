// Looks for a cheaper layout: better balanced, with less traffic between workers, for few moves.
#pragma once

#include <cstdint>
#include <vector>

#include "orchestrator/planner/layout.h"
#include "orchestrator/planner/problem.h"

namespace tessera::planner {

struct Outcome {
  // By unit.
  std::vector<Slot> owners;
  // As a part of what there was between workers.
  float traffic_saved = 0;
};

// The best layout found, which never costs more than the problem's own.
// `effort` is how many moves it may weigh, which bounds its time on any size of world.
Outcome Search(const Problem& problem, const Prices& prices, std::int64_t effort);

// The same for units that cost nothing to move. It first merges neighbours into ever larger units,
// and searches from the coarsest to the finest, so that whole regions can change hands.
std::vector<Slot> SearchCoarseToFine(const Problem& problem, float share);

}  // namespace tessera::planner
