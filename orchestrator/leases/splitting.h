// Paces splits and merges, and turns them into commands.
#pragma once

#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "orchestrator/leases/decision_log.h"
#include "orchestrator/leases/store_link.h"
#include "orchestrator/planner/merger.h"
#include "tessera/v1/world.pb.h"

namespace tessera::orchestrator {

class Splitting {
 public:
  // Those that this orchestrator has begun.
  struct Counts {
    std::uint64_t splits = 0;
    std::uint64_t merges = 0;
  };

  Splitting(v1::PlannerSettings settings, const Geometry& geometry, const telemetry::Board& board,
            planner::Balancer& balancer, DecisionLog& decisions)
      : settings_(std::move(settings)),
        geometry_(geometry),
        board_(board),
        balancer_(balancer),
        decisions_(decisions) {}

  // After each of the balancer's observations.
  void AddCommands(const planner::Fleet& fleet, Instant now, Commands& commands);

  // Until then, the loads of the pieces that were last reshaped are still to be measured.
  Instant measured_at() const { return measured_at_; }
  const Counts& counts() const { return counts_; }

 private:
  void AddSplits(const planner::Situation& situation, bool may_split, Commands& commands);
  void AddSplit(const planner::Situation& situation, const planner::SplitPlan& plan,
                Commands& commands);
  void AddMerges(const planner::Situation& situation, bool when_cool, Commands& commands);
  void ForgetEmptiedParts(const planner::Situation& situation, Commands& commands);
  // Some piece of its whole is being loaded or emptied, or it is itself being moved.
  bool IsInFlux(const planner::Fleet& fleet, ContainerKey container) const;

  const v1::PlannerSettings settings_;
  const Geometry& geometry_;
  const telemetry::Board& board_;
  planner::Balancer& balancer_;
  DecisionLog& decisions_;
  planner::Merger merger_;
  // Those that were too heavy at the last observation.
  absl::flat_hash_set<ContainerKey> heavy_;
  // Since when each whole's former parts have all been without a lease.
  absl::flat_hash_map<ContainerKey, Instant> emptied_since_;
  Instant measured_at_{};
  Counts counts_;
};

}  // namespace tessera::orchestrator
