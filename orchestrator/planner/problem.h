// What a policy is given: workers, and units of load with seams between them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "orchestrator/planner/graph.h"
#include "orchestrator/planner/load.h"
#include "orchestrator/planner/plan.h"
#include "tessera/vec3.h"

namespace tessera::planner {

enum class Mobility : std::uint8_t {
  kFree,
  // It cannot move in this pass: it is busy, or cooling down.
  kWaiting,
  // It is held, pinned or dedicated, or a part of another unit.
  kFixed,
};

// Containers that go to one worker together. Most units are a single container.
struct Unit {
  Load load;
  std::uint32_t containers = 1;
  Mobility mobility = Mobility::kFree;
};

// How many more containers may begin to move.
struct MoveBudget {
  // A unit too large for any budget would never move, so it may have an idle mesh to itself.
  bool Allows(std::size_t unit_size) const {
    return spent + unit_size <= limit || (spent == 0 && limit > 0);
  }

  std::size_t limit = std::numeric_limits<std::size_t>::max();
  // Moves in progress, and those planned so far.
  std::size_t spent = 0;
};

// Holds, pins, cohesion and cooldowns are already folded into the units, so a policy keeps every
// rule by moving only free units, and only between open workers.
struct Problem {
  struct Worker {
    float utilization() const { return load.Peak() / capacity; }

    Load load;
    float capacity = 1;
    // It is accepting, and not set aside for a dedicated container.
    bool open = false;
  };

  bool IsOpen(Slot slot) const { return slot != kNoSlot && workers[slot].open; }
  bool CanMove(Index unit) const {
    return units[unit].mobility == Mobility::kFree && IsOpen(owners[unit]);
  }
  // The free units that have no owner.
  std::vector<Index> Unplaced() const;
  // Either end may be kNoSlot.
  void Move(Index unit, Slot to);

  // The utilization that each open worker would have if all that can be shared were. A unit too
  // heavy for any worker, or a worker stuck above it with fixed units, does not raise it.
  float FairShare() const;
  float LargestCapacity() const;

  // By Slot. At least one is open.
  std::vector<Worker> workers;
  // These three by Index. A bound set is one unit, at its first member's index.
  std::vector<Unit> units;
  std::vector<Slot> owners;
  const Graph* graph = nullptr;
  // Where a unit lies. Those outside the public world are all at the origin.
  std::function<Vec3(Index)> center_of;

  MoveBudget budget;
  // How far a worker's load may stray from its share, as a fraction of that share.
  float tolerance = 0;
  float target_utilization = 0;
  // Loads are shares of a worker. Otherwise they are counts, and only their ratios mean anything.
  bool loads_measured = false;
  bool traffic_measured = false;
  // By how much of a share a worker's load may be misjudged.
  float noise = 0;
  // By how much of a share a worker's load really changes from one report to the next.
  float drift = 0;
  // For a policy that makes random choices.
  std::uint32_t seed = 0;
};

}  // namespace tessera::planner
