#include "orchestrator/planner/verdict.h"

#include <algorithm>

namespace tessera::planner {
namespace {

// What one worker's load consists of.
struct Makeup {
  Load fixed;
  Load waiting;
  float heaviest = 0;
};

Makeup MakeupOf(const Problem& problem, Slot worker) {
  Makeup makeup;
  for (Index index = 0; index < problem.units.size(); ++index) {
    if (problem.owners[index] != worker) continue;
    const Unit& unit = problem.units[index];
    if (unit.mobility == Mobility::kFixed) makeup.fixed += unit.load;
    if (unit.mobility == Mobility::kWaiting) makeup.waiting += unit.load;
    makeup.heaviest = std::max(makeup.heaviest, unit.load.Peak());
  }
  return makeup;
}

}  // namespace

std::string WhyEvennessRests(const Problem& problem) {
  Load total;
  float capacity = 0;
  int open = 0;
  Slot busiest = kNoSlot;
  for (Slot slot = 0; slot < problem.workers.size(); ++slot) {
    const Problem::Worker& worker = problem.workers[slot];
    if (!worker.open) continue;
    total += worker.load;
    capacity += worker.capacity;
    if (open++ == 0 || worker.utilization() > problem.workers[busiest].utilization())
      busiest = slot;
  }
  if (open < 2) return "only one worker takes part in balancing";
  if (total.Peak() <= 0) return "there is no load";
  const Problem::Worker& worker = problem.workers[busiest];
  const float limit = total.Peak() / capacity * worker.capacity * (1 + problem.tolerance);
  if (worker.load.Peak() <= limit) return "no worker is above its share by more than the tolerance";

  const Makeup makeup = MakeupOf(problem, busiest);
  if (makeup.fixed.Peak() > limit) {
    return "held, pinned or dedicated containers keep the busiest worker above its share";
  }
  if (makeup.heaviest > limit) {
    return "one container, with any that are bound to it, is more than a worker's share";
  }
  if ((makeup.fixed + makeup.waiting).Peak() > limit) {
    return "the busiest worker's containers are cooling down after a move, or are busy";
  }
  return "the load is uneven, but no move gains enough to pay its price";
}

}  // namespace tessera::planner
