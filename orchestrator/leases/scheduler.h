// Asks the planner at the right moments, and turns its answers into commands.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "orchestrator/leases/demand.h"
#include "orchestrator/leases/mesh.h"
#include "orchestrator/leases/store_link.h"
#include "orchestrator/planner/balancer.h"

namespace tessera::orchestrator {

class Scheduler {
 public:
  struct Options {
    Duration interval{};
    // The first placement waits a little for this many workers, so that it is even from the start.
    std::size_t expected_workers = 1;
  };

  Scheduler(Mesh& mesh, const telemetry::Board& board, const Geometry& geometry,
            const Demand& demand, std::unique_ptr<planner::Balancer> balancer, Options options);

  // Something has changed that may leave a container in need of an owner.
  void Wake() { placement_due_ = true; }
  void AddCommands(Instant now, Commands& commands);

  // A pass that an operator asked for.
  std::vector<planner::Assignment> Rebalance(Instant now);
  void Start(std::span<const planner::Assignment> assignments, Instant now, Commands& commands);

  // Whether a move that has not yet begun to transfer should go ahead.
  bool IsWanted(const v1::LeaseRecord& reservation, Instant now) const;

  planner::Placement PlacementOf(ContainerKey container) const;
  // Every container that is not quarantined is being simulated, or moved. One that is not authored
  // counts only if it has lost its owner, since those are always coming and going.
  bool IsAllSimulated() const;
  const planner::Balancer& balancer() const { return *balancer_; }

 private:
  // Whether a plan of the whole fleet is too slow to make for each container that is summoned.
  bool IsFleetLarge() const;
  std::vector<ContainerKey> Summoned() const;
  void GrantWithoutPlan(std::span<const ContainerKey> containers, Commands& commands) const;
  WorkerId ChooseWithoutPlan(ContainerKey container) const;
  planner::Fleet TakeStock() const;
  std::vector<ContainerKey> Quarantined() const;
  bool IsGathering(Instant now);

  Mesh& mesh_;
  const telemetry::Board& board_;
  const Geometry& geometry_;
  const Demand& demand_;
  const std::unique_ptr<planner::Balancer> balancer_;
  const Options options_;
  bool placement_due_ = true;
  bool gathered_ = false;
  std::optional<Instant> first_arrival_;
  Instant next_observation_{};
  Instant next_rebalance_{};
};

}  // namespace tessera::orchestrator
