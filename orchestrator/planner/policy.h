// What a placement policy is given, and what it answers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "common/geometry/geometry.h"
#include "orchestrator/planner/plan.h"

namespace tessera::planner {

// A worker's position in Fleet::workers and Problem::workers.
using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = std::numeric_limits<Slot>::max();

// Containers that go to one worker together. Most units are a single container.
struct Unit {
  absl::InlinedVector<Index, 4> containers;
  double load = 0;
  // kNoSlot if it is to be placed.
  Slot owner = kNoSlot;
  // It cannot move until its hold ends.
  bool held = false;
  // It cannot move in this pass: it is busy, or cooling down.
  bool waiting = false;
};

// Holds, cohesion and cooldowns are already folded into the units, so no policy can break them
// except by moving a unit that says it cannot move. Loads compare only within one problem.
struct Problem {
  struct Worker {
    double load = 0;
    // How much its load differs from one report to the next.
    double jitter = 0;
    bool accepting = false;
  };

  Vec3 CenterOf(Index container) const;
  std::vector<Index> NeighboursOf(Index container) const;

  const Geometry& geometry;
  const Fleet& fleet;
  // At least one is accepting.
  std::vector<Worker> workers;
  // By Index.
  std::vector<Slot> owners;
  std::vector<Unit> units;
  // How far a worker's load may stray from an even share, as a fraction of that share.
  double tolerance = 0;
};

struct MoveBudget {
  // A unit too large for any budget would never move, so it may have an idle mesh to itself.
  bool Allows(std::size_t unit_size) const {
    return unit_size <= containers || (untouched && containers > 0);
  }

  void Spend(std::size_t unit_size) {
    containers -= std::min(containers, unit_size);
    untouched = false;
  }

  std::size_t containers = 0;
  // No move is in progress or planned.
  bool untouched = false;
};

struct Decision {
  // An index into Problem::units.
  std::size_t unit = 0;
  Slot to = kNoSlot;
  std::string reason;
};

class Policy {
 public:
  virtual ~Policy() = default;

  virtual std::string_view name() const = 0;

  // An accepting worker for every unit. None of them has an owner.
  virtual std::vector<Decision> Place(const Problem& problem) = 0;

  // Moves between accepting workers, at most one for a unit. Every unit has an owner.
  virtual std::vector<Decision> Balance(const Problem& problem, MoveBudget budget) = 0;
};

absl::StatusOr<std::unique_ptr<Policy>> MakePolicy(std::string_view name);

}  // namespace tessera::planner
