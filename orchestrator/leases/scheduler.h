// Asks the planner at the right moments, and turns its answers into commands.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/leases/demand.h"
#include "orchestrator/leases/mesh.h"
#include "orchestrator/leases/recording.h"
#include "orchestrator/leases/splitting.h"
#include "orchestrator/leases/steering.h"
#include "orchestrator/leases/store_link.h"
#include "orchestrator/planner/balancer.h"

namespace tessera::orchestrator {

class Scheduler {
 public:
  struct Options {
    Duration interval{};
    // The first placement waits a little for this many workers, so that it is even from the start.
    std::size_t expected_workers = 1;
    v1::PlannerSettings planner;
  };

  Scheduler(Mesh& mesh, const telemetry::Board& board, const Geometry& geometry,
            const Demand& demand, const Steering& steering,
            std::unique_ptr<planner::Balancer> balancer, Options options);

  // Something has changed that may leave a container in need of an owner.
  void Wake() { placement_due_ = true; }
  void AddCommands(Instant now, Commands& commands);
  // Call it after each change to the ledger.
  void FollowPolicy(Instant now);

  // A pass that an operator asked for.
  std::vector<planner::Assignment> Rebalance(Instant now);
  void Start(std::span<const planner::Assignment> assignments, Instant now, Commands& commands);

  // What such a pass would do, and what a routine one makes of a container. They change nothing.
  // The forecast's loads are those of the living workers, in order of id.
  planner::Forecast DryRun(const planner::Policy& policy, Instant now) const;
  absl::StatusOr<planner::Explanation> Explain(ContainerKey container, Instant now) const;

  // Oldest first.
  const std::deque<DecisionLog::Entry>& Decisions(Instant now);
  // What the planner is doing, or why nothing, as a sentence.
  std::string Verdict(Instant now) const;

  // It gets a step at each observation, for as long as the caller keeps it.
  absl::StatusOr<std::shared_ptr<Recording>> StartRecording();

  // How many workers the load calls for. Until that is known, as many as there are or should be.
  std::size_t AdvisedWorkers() const;

  // Whether a move that has not yet begun to transfer should go ahead.
  bool IsWanted(const v1::LeaseRecord& reservation, Instant now) const;

  planner::Placement PlacementOf(ContainerKey container) const;
  // Every container that is not quarantined is being simulated, or moved. One that is not authored
  // counts only if it has lost its owner, since those are always coming and going.
  bool IsAllSimulated() const;
  const planner::Balancer& balancer() const { return *balancer_; }
  const Splitting& splitting() const { return splitting_; }

 private:
  // Whether a plan of the whole fleet is too slow to make for each container that is summoned.
  bool IsFleetLarge() const;
  std::vector<ContainerKey> Summoned() const;
  void GrantWithoutPlan(std::span<const ContainerKey> containers, Commands& commands) const;
  WorkerId ChooseWithoutPlan(ContainerKey container) const;
  planner::Fleet TakeStock() const;
  std::vector<ContainerKey> Quarantined() const;
  bool IsGathering(Instant now);
  void Observe(const planner::Fleet& fleet, Instant now);
  void NoteMoves(std::span<const planner::Assignment> assignments, Instant now);
  void NotePlacements(std::span<const planner::Assignment> assignments, Instant now);
  void SettleDecisions(Instant now);
  bool AreAuthoredAll(absl::FunctionRef<bool(ContainerKey)> condition) const;

  Mesh& mesh_;
  const telemetry::Board& board_;
  const Geometry& geometry_;
  const Demand& demand_;
  const Steering& steering_;
  const std::unique_ptr<planner::Balancer> balancer_;
  const Options options_;
  DecisionLog decisions_;
  Splitting splitting_{options_.planner, geometry_, board_, *balancer_, decisions_};
  bool placement_due_ = true;
  bool gathered_ = false;
  std::optional<Instant> first_arrival_;
  Instant next_observation_{};
  Instant next_rebalance_{};
  // Empty until the first.
  std::optional<Instant> next_sizing_;
  std::vector<std::weak_ptr<Recording>> recordings_;
  // Where the last search of AreAuthoredAll ended.
  mutable std::uint32_t straggler_ = 0;
};

}  // namespace tessera::orchestrator
