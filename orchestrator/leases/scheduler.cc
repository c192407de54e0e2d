#include "orchestrator/leases/scheduler.h"

#include <algorithm>
#include <utility>

#include "common/log.h"

namespace tessera::orchestrator {
namespace {

using namespace std::chrono_literals;

constexpr Duration kObservationPeriod = 1s;
constexpr Duration kGatheringTimeout = 5s;

}  // namespace

Scheduler::Scheduler(Mesh& mesh, const telemetry::Board& board, Geometry geometry,
                     std::unique_ptr<planner::Balancer> balancer, Options options)
    : mesh_(mesh),
      board_(board),
      geometry_(std::move(geometry)),
      balancer_(std::move(balancer)),
      options_(options) {}

bool Scheduler::IsGathering(Instant now) {
  if (gathered_) return false;
  const std::size_t accepting = std::ranges::count_if(
      mesh_.ledger().workers(), [&](const auto& entry) { return mesh_.IsAccepting(entry.first); });
  if (accepting == 0) return true;
  if (!first_arrival_) first_arrival_ = now;
  gathered_ = accepting >= options_.expected_workers || now - *first_arrival_ > kGatheringTimeout;
  return !gathered_;
}

void Scheduler::AddCommands(Instant now, Commands& commands) {
  const bool observe = now >= next_observation_;
  const bool rebalance = now >= next_rebalance_;
  if (IsGathering(now) || !(placement_due_ || observe || rebalance)) return;
  placement_due_ = false;

  const planner::Fleet fleet = TakeStock();
  if (observe) {
    balancer_->Observe(fleet, board_, now);
    next_observation_ = now + kObservationPeriod;
  }
  std::vector<planner::Assignment> assignments = balancer_->Place(fleet, board_, now);
  if (!assignments.empty()) {
    log::Info("placing containers", {{"count", assignments.size()}});
  } else if (rebalance) {
    assignments = balancer_->Rebalance(fleet, board_, now, /*asked_by_operator=*/false);
    if (!assignments.empty()) {
      log::Info("rebalancing", {{"moves", assignments.size()}, {"reason", assignments[0].reason}});
    }
  }
  if (rebalance) next_rebalance_ = now + options_.interval;
  Start(assignments, now, commands);
}

std::vector<planner::Assignment> Scheduler::Rebalance(Instant now) {
  return balancer_->Rebalance(TakeStock(), board_, now, /*asked_by_operator=*/true);
}

void Scheduler::Start(std::span<const planner::Assignment> assignments, Instant now,
                      Commands& commands) {
  for (const planner::Assignment& assignment : assignments) {
    if (assignment.from == kNoWorker) {
      commands.emplace_back(store::command::Grant{assignment.container, assignment.to});
    } else {
      balancer_->NoteMove(assignment.container, now);
      mesh_.moves().Explain(assignment.container, assignment.reason);
      commands.emplace_back(store::command::Reserve{assignment.container, assignment.to});
    }
  }
}

bool Scheduler::IsWanted(const v1::LeaseRecord& reservation, Instant now) const {
  const WorkerId from{reservation.from_worker()};
  const WorkerId to{reservation.worker()};
  if (!mesh_.ledger().IsLiving(from) || !mesh_.ledger().IsLiving(to) ||
      mesh_.exits().IsLeaving(to)) {
    return false;
  }
  return mesh_.exits().IsLeaving(from) ||
         board_.HoldsOn(geometry_.IdOf(ContainerKey{reservation.container()}), now).empty();
}

planner::Placement Scheduler::PlacementOf(ContainerKey container) const {
  const store::Tenure tenure = mesh_.ledger().TenureOf(container);
  if (tenure.vacant()) {
    return {.container = container,
            .saved_entities = tenure.lease == nullptr ? 0 : tenure.lease->entities()};
  }
  const v1::LeaseRecord& newest =
      tenure.reservation != nullptr ? *tenure.reservation : *tenure.lease;
  return {.container = container,
          .owner = WorkerId{newest.worker()},
          .busy = tenure.moving() || !mesh_.briefing().IsActive(newest),
          .moving = tenure.moving()};
}

std::vector<ContainerKey> Scheduler::Quarantined() const {
  std::vector<ContainerKey> containers;
  for (const std::string& id : mesh_.ledger().world().quarantined()) {
    if (const std::optional<ContainerKey> container = geometry_.Find(id)) {
      containers.push_back(*container);
    }
  }
  return containers;
}

planner::Fleet Scheduler::TakeStock() const {
  planner::Fleet fleet;
  for (const auto& [id, worker] : mesh_.ledger().workers()) {
    if (worker.fenced()) continue;
    fleet.workers.push_back({.id = id,
                             .name = worker.name(),
                             .leaving = mesh_.exits().DutyOf(id) == v1::DUTY_DRAIN,
                             .accepting = mesh_.IsAccepting(id)});
  }
  fleet.placements.reserve(geometry_.size());
  for (std::uint32_t index = 0; index < geometry_.size(); ++index) {
    fleet.placements.push_back(PlacementOf(ContainerKey{index}));
  }
  for (const ContainerKey container : Quarantined()) fleet.placements[Raw(container)].busy = true;
  return fleet;
}

bool Scheduler::IsAllSimulated() const {
  const std::vector<ContainerKey> quarantined = Quarantined();
  for (std::uint32_t index = 0; index < geometry_.size(); ++index) {
    const planner::Placement placement = PlacementOf(ContainerKey{index});
    const bool simulated = placement.owner != kNoWorker && (placement.moving || !placement.busy);
    if (!simulated && std::ranges::count(quarantined, ContainerKey{index}) == 0) return false;
  }
  return true;
}

}  // namespace tessera::orchestrator
