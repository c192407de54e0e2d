// The operator's actions that question the planner, steer it, or move containers in its place.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/geometry/display_name.h"
#include "orchestrator/leases/operator_checks.h"
#include "orchestrator/leases/state.h"

namespace tessera::orchestrator {
namespace {

using Assignments = std::vector<planner::Assignment>;

// Adds the moves to `response`, and commits them after `commands`.
template <typename Response>
void StartMoves(Core& core, const Assignments& moves, Instant now, Reply<Response> reply,
                Response response = {}, Commands commands = {}) {
  for (const planner::Assignment& assignment : moves) {
    *response.add_moves() = DescribeMove(core, assignment, v1::LEASE_STAGE_PREPARING);
  }
  core.scheduler().Start(moves, now, commands);
  CommitAndReply<Response>(core, std::move(commands), std::move(reply),
                           [response] { return response; });
}

std::vector<ContainerKey> BoundTo(const Core& core, ContainerKey container, Instant now) {
  return core.scheduler().balancer().BoundTo(container, core.board(), now);
}

absl::Status CheckMovable(const Core& core, ContainerKey container, Instant now) {
  const std::string name = DisplayNameOf(core.geometry(), container);
  const planner::Placement placement = core.scheduler().PlacementOf(container);
  if (placement.busy || placement.owner == kNoWorker) {
    return absl::FailedPreconditionError(absl::StrCat(
        name, placement.moving ? " is moving already" : " is not being simulated yet"));
  }
  const std::vector<telemetry::Hold> holds =
      core.board().HoldsOn(core.geometry().IdOf(core.geometry().WholeOf(container)), now);
  if (holds.empty()) return absl::OkStatus();
  const telemetry::Hold& hold = *std::ranges::max_element(holds, {}, &telemetry::Hold::deadline);
  return absl::FailedPreconditionError(absl::StrFormat(
      "%s is held for another %.1f s by %s", name, ToSeconds(hold.deadline - now),
      hold.worker.empty() ? "an operator; `tessera release` ends that" : "worker " + hold.worker));
}

// A pin counts only while its worker could take the container.
absl::Status CheckPinAllows(const Core& core, ContainerKey container, WorkerId to) {
  const WorkerId pinned_to = core.steering().PinnedTo(container);
  if (pinned_to == kNoWorker || pinned_to == to || core.mesh().exits().IsLeaving(pinned_to)) {
    return absl::OkStatus();
  }
  const Steering::Pin pin = core.steering().PinOf(container);
  return absl::FailedPreconditionError(absl::StrFormat(
      "%s is pinned to %s by %s", DisplayNameOf(core.geometry(), container), pin.worker,
      pin.from_file ? "the world file; change its [[placement]], or override it with `tessera pin`"
                    : "an operator; `tessera unpin` ends that"));
}

// For the container and those bound to it.
absl::StatusOr<Assignments> PlanMoves(const Core& core, ContainerKey named, WorkerId to,
                                      const std::string& reason, Instant now) {
  if (!core.mesh().IsAccepting(to)) {
    return absl::FailedPreconditionError(core.mesh().NameOf(to) + " is draining or unreachable");
  }
  Assignments moves;
  for (const ContainerKey container : BoundTo(core, named, now)) {
    const planner::Placement placement = core.scheduler().PlacementOf(container);
    if (placement.owner == to && !placement.busy) continue;
    TESSERA_RETURN_IF_ERROR(CheckMovable(core, container, now));
    moves.push_back({container, placement.owner, to, reason});
  }
  return moves;
}

struct Target {
  ContainerKey container;
  WorkerId worker;
};

// Of a move or a pin. It is refused if a container that is bound to it is pinned elsewhere.
template <typename Request>
absl::StatusOr<Target> FindTarget(const Core& core, const Request& request, Instant now) {
  TESSERA_RETURN_IF_ERROR(CheckRunning(core));
  TESSERA_ASSIGN_OR_RETURN(const ContainerKey named, FindContainer(core, request.container()));
  TESSERA_ASSIGN_OR_RETURN(const WorkerId to, FindWorker(core, request.worker()));
  for (const ContainerKey container : BoundTo(core, named, now)) {
    const absl::Status allowed = CheckPinAllows(core, container, to);
    if (container == named || allowed.ok()) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        request.container(), " has to share a worker with others, and ", allowed.message()));
  }
  return Target{named, to};
}

absl::StatusOr<Assignments> PlanMove(const Core& core, const v1::MoveRequest& request,
                                     Instant now) {
  TESSERA_ASSIGN_OR_RETURN(const Target target, FindTarget(core, request, now));
  TESSERA_RETURN_IF_ERROR(CheckPinAllows(core, target.container, target.worker));
  return PlanMoves(core, target.container, target.worker, "an operator asked for it", now);
}

absl::StatusOr<v1::UnpinResponse> PlanUnpin(const Core& core, const std::string& name) {
  const absl::StatusOr<ContainerKey> container = FindContainer(core, name);
  v1::UnpinResponse response;
  // A pin outlasts its container.
  response.set_container(container.ok() ? core.geometry().IdOf(core.geometry().WholeOf(*container))
                                        : name);
  if (container.ok()) response.set_file_pin(core.steering().RuleOn(*container).pin());
  if (core.steering().FindOperatorPin(response.container()) != nullptr) return response;
  TESSERA_RETURN_IF_ERROR(container.status());
  if (response.file_pin().empty()) return response;
  return absl::FailedPreconditionError(
      absl::StrCat(name, " is pinned to ", response.file_pin(),
                   " by the world file; change its [[placement]], and restart the orchestrator"));
}

absl::StatusOr<v1::ExplainResponse> Explain(const Core& core, const std::string& name,
                                            Instant now) {
  TESSERA_RETURN_IF_ERROR(CheckRunning(core));
  TESSERA_ASSIGN_OR_RETURN(const ContainerKey container, FindContainer(core, name));
  const planner::Explanation idle{.why_here = "nothing wants it, so it needs no owner",
                                  .verdict = "it is placed when something wants it"};
  const planner::Explanation explanation = core.scheduler().Explain(container, now).value_or(idle);
  const planner::Balancer& balancer = core.scheduler().balancer();
  v1::ExplainResponse response;
  response.set_container(core.geometry().IdOf(container));
  response.set_worker(core.mesh().NameOf(explanation.owner));
  response.set_policy(std::string(balancer.policy_name()));
  response.set_simulation_load(explanation.load.simulation);
  response.set_replication_load(explanation.load.replication);
  response.set_gateway_load(explanation.load.gateway);
  response.set_at_capacity(balancer.at_capacity().containers().contains(container));
  response.set_why_here(explanation.why_here);
  response.set_destination(core.mesh().NameOf(explanation.destination));
  response.set_verdict(explanation.verdict);
  response.set_pinned_to(core.steering().PinOf(container).worker);
  response.set_dedicated(core.steering().RuleOn(container).dedicated());
  response.set_affinity(core.steering().RuleOn(container).affinity());
  for (const ContainerKey other : BoundTo(core, container, now)) {
    if (other != container) response.add_bound_to(core.geometry().IdOf(other));
  }
  for (const ShutPortal& portal : FindShutPortals(core, now)) {
    if (!std::ranges::binary_search(portal.containers, container)) continue;
    *response.add_shut_portals() = DescribeShutPortal(portal);
  }
  return response;
}

absl::StatusOr<v1::RebalanceResponse> Preview(const Core& core, const std::string& other_policy,
                                              Instant now) {
  v1::RebalanceResponse response;
  response.set_policy(other_policy.empty() ? std::string(core.scheduler().balancer().policy_name())
                                           : other_policy);
  TESSERA_ASSIGN_OR_RETURN(const auto policy, planner::MakePolicy(response.policy()));
  const planner::Forecast forecast = core.scheduler().DryRun(*policy, now);
  for (const planner::Assignment& move : forecast.moves) {
    *response.add_moves() = DescribeMove(core, move, v1::LEASE_STAGE_UNSPECIFIED);
  }
  const std::size_t moves = forecast.moves.size();
  response.set_verdict(moves == 0 ? forecast.why_none
                                  : absl::StrCat("its first pass would move ", moves,
                                                 moves == 1 ? " container" : " containers"));
  response.set_imbalance_before(forecast.imbalance_before);
  response.set_imbalance_after(forecast.imbalance_after);
  for (const auto& [id, record] : core.mesh().ledger().workers()) {
    const std::size_t slot = response.workers_size();
    if (record.fenced() || slot == forecast.loads_before.size()) continue;
    v1::LoadForecast& worker = *response.add_workers();
    worker.set_worker(record.name());
    worker.set_before(forecast.loads_before[slot]);
    worker.set_after(forecast.loads_after[slot]);
  }
  return response;
}

}  // namespace

void Act(Core& core, const v1::MoveRequest& request, Instant now, Reply<v1::MoveResponse> reply) {
  const absl::StatusOr<Assignments> moves = PlanMove(core, request, now);
  if (!moves.ok()) return reply(moves.status());
  StartMoves(core, *moves, now, std::move(reply));
}

void Act(Core& core, const v1::RebalanceRequest& request, Instant now,
         Reply<v1::RebalanceResponse> reply) {
  if (absl::Status status = CheckRunning(core); !status.ok()) return reply(std::move(status));
  if (request.dry_run()) return reply(Preview(core, request.policy(), now));
  if (!request.policy().empty()) {
    return reply(absl::InvalidArgumentError(
        "only a dry run can try another policy; `tessera policy` switches to it"));
  }
  StartMoves(core, core.scheduler().Rebalance(now), now, std::move(reply));
}

void Act(Core& core, const v1::SetPolicyRequest& request, Instant /*now*/,
         Reply<v1::SetPolicyResponse> reply) {
  absl::Status status = planner::MakePolicy(request.policy()).status();
  status.Update(CheckRunning(core));
  if (!status.ok()) return reply(std::move(status));
  v1::SetPolicyResponse response;
  response.set_policy(request.policy());
  response.set_file_policy(core.steering().file_policy());
  CommitAndReply<v1::SetPolicyResponse>(
      core, {store::command::ChoosePolicy{response.policy(), response.file_policy()}},
      std::move(reply), [response] { return response; });
}

void Act(Core& core, const v1::PinRequest& request, Instant now, Reply<v1::PinResponse> reply) {
  const absl::StatusOr<Target> target = FindTarget(core, request, now);
  if (!target.ok()) return reply(target.status());
  const std::string id = core.geometry().IdOf(core.geometry().WholeOf(target->container));
  if (!core.steering().HasRoomForPin() && core.steering().FindOperatorPin(id) == nullptr) {
    return reply(absl::ResourceExhaustedError(
        absl::StrCat("operators have made ", Steering::kMaxOperatorPins,
                     " pins, which is the limit; unpin some, or put them in the world file")));
  }
  const std::string name =
      DisplayNameOf(core.geometry(), core.geometry().WholeOf(target->container));
  const absl::StatusOr<Assignments> moves =
      PlanMoves(core, target->container, target->worker, "an operator pinned " + name, now);
  v1::PinResponse response;
  *response.mutable_pin() = DescribePin({id, request.worker()});
  response.set_delay(MessageOf(moves.status()));
  StartMoves(core, moves.value_or(Assignments()), now, std::move(reply), std::move(response),
             {store::command::Pin{id, request.worker()}});
}

void Act(Core& core, const v1::UnpinRequest& request, Instant /*now*/,
         Reply<v1::UnpinResponse> reply) {
  if (absl::Status status = CheckRunning(core); !status.ok()) return reply(std::move(status));
  absl::StatusOr<v1::UnpinResponse> response = PlanUnpin(core, request.container());
  if (!response.ok()) return reply(response.status());
  CommitAndReply<v1::UnpinResponse>(core, {store::command::Pin{response->container(), ""}},
                                    std::move(reply), [response] { return response; });
}

void Act(Core& core, const v1::ScaleRequest& request, Instant /*now*/,
         Reply<v1::ScaleResponse> reply) {
  if (absl::Status status = CheckRunning(core); !status.ok()) return reply(std::move(status));
  if (request.workers() > Roster::kMaxWorkers) {
    return reply(absl::InvalidArgumentError(
        absl::StrCat("a mesh has at most ", Roster::kMaxWorkers, " workers")));
  }
  const auto respond = [&core] {
    v1::ScaleResponse response;
    *response.mutable_scaling() = DescribeScaling(core);
    return response;
  };
  CommitAndReply<v1::ScaleResponse>(core, {store::command::Scale{request.workers()}},
                                    std::move(reply), respond);
}

void Act(Core& core, const v1::ExplainRequest& request, Instant now,
         const Reply<v1::ExplainResponse>& reply) {
  reply(Explain(core, request.container(), now));
}

}  // namespace tessera::orchestrator
