// The ways of deciding which worker gets what.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "orchestrator/planner/problem.h"
#include "orchestrator/planner/verdict.h"

namespace tessera::planner {

struct Decision {
  Index unit = 0;
  Slot to = kNoSlot;
  std::string reason;
};

struct Proposal {
  std::vector<Decision> decisions;
  // From 0, for a gain that may be noise, to 1 for one that is plainly worth disturbing a mesh for.
  float worth = decisions.empty() ? 0 : 1;
};

// A policy keeps nothing between calls, so any call can serve as a dry run.
class Policy {
 public:
  virtual ~Policy() = default;

  virtual std::string_view name() const = 0;

  // Gives each of the problem's unplaced units to an open worker. No other unit is free.
  virtual void Place(Problem& problem) const = 0;

  // Moves of free units between open workers, within the budget, and at most one for a unit.
  virtual Proposal Balance(const Problem& problem) const = 0;

  // Why a free unit that Balance does not move is left alone.
  virtual std::string WhyStays(const Problem& problem, Index unit) const = 0;

  // Why Balance moves nothing at all.
  virtual std::string WhyRests(const Problem& problem) const { return WhyEvennessRests(problem); }
};

std::vector<std::string> PolicyNames();

// INVALID_ARGUMENT, with the choices, for an unknown name.
absl::StatusOr<std::unique_ptr<Policy>> MakePolicy(std::string_view name);

std::unique_ptr<Policy> MakeCostPolicy();
std::unique_ptr<Policy> MakePackPolicy();
std::unique_ptr<Policy> MakeCurvePolicy();

}  // namespace tessera::planner
