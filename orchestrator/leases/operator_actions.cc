#include "orchestrator/leases/operator_actions.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/log.h"
#include "common/status.h"
#include "common/suggest.h"
#include "orchestrator/leases/container_lookup.h"
#include "orchestrator/leases/state.h"

namespace tessera::orchestrator {
namespace {

constexpr double kLongestHoldSeconds = 24 * 60 * 60;

using Assignments = std::vector<planner::Assignment>;

absl::StatusOr<ContainerKey> FindContainer(const Core& core, const std::string& id) {
  const store::Ledger& ledger = core.mesh().ledger();
  if (const auto container = LookUp(core.geometry(), ledger, id)) return *container;
  std::vector<std::string> known;
  known.reserve(core.geometry().size());
  for (std::uint32_t index = 0; index < core.geometry().size(); ++index) {
    known.push_back(core.geometry().IdOf(ContainerKey{index}));
  }
  for (const auto& [name, edit] : ledger.containers()) known.push_back(name);
  return absl::NotFoundError(
      absl::StrCat("there is no container \"", id, "\"", DidYouMean(id, known)));
}

absl::StatusOr<WorkerId> FindWorker(const Core& core, const std::string& name) {
  if (const auto* worker = core.mesh().ledger().FindLiving(name)) return WorkerId{worker->id()};
  return absl::NotFoundError(
      absl::StrCat("there is no worker \"", name, "\"; `tessera status` lists them"));
}

absl::Status CheckRunning(const Core& core) {
  if (core.IsAdopted() && core.mesh().ledger().world().phase() == v1::WORLD_PHASE_RUNNING) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      absl::StrCat("the world is ", std::string(core.Phase()), ", not running"));
}

// Commits the commands, and then replies with what `respond` makes.
template <typename Response>
void CommitAndReply(Core& core, Commands commands, Reply<Response> reply,
                    std::function<absl::StatusOr<Response>()> respond) {
  const auto done = [reply = std::move(reply),
                     respond = std::move(respond)](const absl::Status& status) {
    if (status.ok()) return reply(respond());
    reply(absl::UnavailableError("the store failed: " + MessageOf(status)));
  };
  core.Commit(std::move(commands), done);
}

template <typename Response>
void StartMoves(Core& core, const Assignments& moves, Instant now, Reply<Response> reply) {
  Response response;
  for (const planner::Assignment& assignment : moves) {
    *response.add_moves() = DescribeMove(core, assignment, v1::LEASE_STAGE_PREPARING);
  }
  Commands commands;
  core.scheduler().Start(moves, now, commands);
  CommitAndReply<Response>(core, std::move(commands), std::move(reply),
                           [response] { return response; });
}

absl::Status CheckMovable(const Core& core, ContainerKey container, Instant now) {
  const std::string& id = core.geometry().IdOf(container);
  const planner::Placement placement = core.scheduler().PlacementOf(container);
  if (placement.busy || placement.owner == kNoWorker) {
    return absl::FailedPreconditionError(absl::StrCat(
        id, placement.moving ? " is moving already" : " is not being simulated", "; try again"));
  }
  const std::vector<telemetry::Hold> holds = core.board().HoldsOn(id, now);
  if (holds.empty()) return absl::OkStatus();
  const telemetry::Hold& hold = *std::ranges::max_element(holds, {}, &telemetry::Hold::deadline);
  return absl::FailedPreconditionError(absl::StrFormat(
      "%s is held for another %.1f s by %s", id, ToSeconds(hold.deadline - now),
      hold.worker.empty() ? "an operator; `tessera release` ends that" : "worker " + hold.worker));
}

absl::StatusOr<Assignments> PlanMove(const Core& core, const v1::MoveRequest& request,
                                     Instant now) {
  TESSERA_RETURN_IF_ERROR(CheckRunning(core));
  TESSERA_ASSIGN_OR_RETURN(const ContainerKey named, FindContainer(core, request.container()));
  TESSERA_ASSIGN_OR_RETURN(const WorkerId to, FindWorker(core, request.worker()));
  if (!core.mesh().IsAccepting(to)) {
    return absl::FailedPreconditionError(request.worker() + " is draining or unreachable");
  }
  Assignments moves;
  for (const ContainerKey container :
       core.scheduler().balancer().BoundTo(named, core.board(), now)) {
    const planner::Placement placement = core.scheduler().PlacementOf(container);
    if (placement.owner == to && !placement.busy) continue;
    TESSERA_RETURN_IF_ERROR(CheckMovable(core, container, now));
    moves.push_back({container, placement.owner, to, "an operator asked for it"});
  }
  return moves;
}

absl::StatusOr<WorkerId> PlanDrain(const Core& core, const v1::DrainRequest& request) {
  TESSERA_RETURN_IF_ERROR(CheckRunning(core));
  TESSERA_ASSIGN_OR_RETURN(const WorkerId worker, FindWorker(core, request.worker()));
  for (const auto& [other, record] : core.mesh().ledger().workers()) {
    if (other != worker && core.mesh().IsAccepting(other)) return worker;
  }
  return absl::FailedPreconditionError(
      "no other worker could take its containers; add one, or use `tessera stop`");
}

absl::Status CheckEdit(const Core& core, const v1::ContainerEdit& edit) {
  TESSERA_RETURN_IF_ERROR(CheckRunning(core));
  const absl::Status status = core.geometry().Check(edit);
  if (status.ok()) return absl::OkStatus();
  return {status.code(), absl::StrCat(edit.remove() ? "cannot remove \"" : "cannot add \"",
                                      edit.box().id(), "\": ", status.message())};
}

}  // namespace

void Act(Core& core, const v1::HoldRequest& request, Instant now, Reply<v1::HoldResponse> reply) {
  const absl::StatusOr<ContainerKey> container = FindContainer(core, request.container());
  if (!container.ok()) return reply(container.status());
  const std::string id = core.geometry().IdOf(*container);
  const bool in_range = request.seconds() > 0 && request.seconds() <= kLongestHoldSeconds;
  if (!in_range) {
    return reply(absl::InvalidArgumentError("a hold lasts more than 0 s and at most 86400 s"));
  }
  log::Info("an operator holds a container",
            {{"container", request.container()}, {"seconds", request.seconds()}});
  v1::HoldResponse response;
  response.mutable_hold()->set_container(id);
  response.mutable_hold()->set_seconds(request.seconds());
  const WallTime until = core.WallTimeAt(now) + FromSeconds(request.seconds());
  CommitAndReply<v1::HoldResponse>(core, {store::command::Hold{id, until}}, std::move(reply),
                                   [response] { return response; });
}

void Act(Core& core, const v1::ReleaseRequest& request, Instant now,
         Reply<v1::ReleaseResponse> reply) {
  const absl::StatusOr<ContainerKey> container = FindContainer(core, request.container());
  if (!container.ok()) return reply(container.status());
  const std::string id = core.geometry().IdOf(*container);
  log::Info("an operator releases a container", {{"container", id}});
  core.fencing().Acquit(*container);
  const auto remaining_holds = [&core, id, now] {
    core.scheduler().Wake();
    v1::ReleaseResponse response;
    for (const telemetry::Hold& hold : core.board().HoldsOn(id, now)) {
      *response.add_holds() = DescribeHold(hold, now);
    }
    return response;
  };
  CommitAndReply<v1::ReleaseResponse>(
      core, {store::command::Hold{id, WallTime()}, store::command::Quarantine{id, false}},
      std::move(reply), remaining_holds);
}

void Act(Core& core, const v1::MoveRequest& request, Instant now, Reply<v1::MoveResponse> reply) {
  const absl::StatusOr<Assignments> moves = PlanMove(core, request, now);
  if (!moves.ok()) return reply(moves.status());
  log::Info("an operator moves a container",
            {{"container", request.container()}, {"worker", request.worker()}});
  StartMoves(core, *moves, now, std::move(reply));
}

void Act(Core& core, const v1::DrainRequest& request, Instant /*now*/,
         Reply<v1::DrainResponse> reply) {
  const absl::StatusOr<WorkerId> worker = PlanDrain(core, request);
  if (!worker.ok()) return reply(worker.status());
  log::Info("an operator drains a worker", {{"worker", request.worker()}});
  v1::DrainResponse response;
  response.set_incarnation(Raw(*worker));
  CommitAndReply<v1::DrainResponse>(core, {store::command::Drain{*worker}}, std::move(reply),
                                    [response] { return response; });
}

void Act(Core& core, const v1::RebalanceRequest& /*request*/, Instant now,
         Reply<v1::RebalanceResponse> reply) {
  if (absl::Status status = CheckRunning(core); !status.ok()) return reply(std::move(status));
  log::Info("an operator asks for a balancing pass");
  StartMoves(core, core.scheduler().Rebalance(now), now, std::move(reply));
}

void Act(Core& core, const v1::AddContainerRequest& request, Instant /*now*/,
         Reply<v1::AddContainerResponse> reply) {
  v1::ContainerEdit edit;
  *edit.mutable_box() = request.box();
  if (absl::Status status = CheckEdit(core, edit); !status.ok()) return reply(std::move(status));
  log::Info("an operator adds a container", {{"container", request.box().id()}});
  const auto respond = [&core, edit]() -> absl::StatusOr<v1::AddContainerResponse> {
    // Edits that came in between may have taken the room.
    TESSERA_RETURN_IF_ERROR(CheckEdit(core, edit));
    v1::AddContainerResponse response;
    *response.mutable_container() = DescribeContainer(core, edit.box());
    return response;
  };
  CommitAndReply<v1::AddContainerResponse>(core, {store::command::EditContainer{edit}},
                                           std::move(reply), respond);
}

void Act(Core& core, const v1::RemoveContainerRequest& request, Instant /*now*/,
         Reply<v1::RemoveContainerResponse> reply) {
  const std::optional<ContainerKey> found = core.geometry().Find(request.container());
  const bool is_runtime = found && TypeOf(*found) == ContainerType::kRuntime;
  v1::RemoveContainerResponse response;
  response.set_name(is_runtime ? core.geometry().NameOf(*found) : request.container());
  v1::ContainerEdit edit;
  edit.mutable_box()->set_id(response.name());
  edit.set_remove(true);
  if (absl::Status status = CheckEdit(core, edit); !status.ok()) return reply(std::move(status));
  log::Info("an operator removes a container", {{"container", response.name()}});
  CommitAndReply<v1::RemoveContainerResponse>(core, {store::command::EditContainer{edit}},
                                              std::move(reply), [response] { return response; });
}

void Act(Core& core, const v1::ListContainersRequest& /*request*/, Instant /*now*/,
         const Reply<v1::ListContainersResponse>& reply) {
  if (absl::Status status = CheckRunning(core); !status.ok()) return reply(std::move(status));
  v1::ListContainersResponse response;
  for (const auto& [name, edit] : core.mesh().ledger().containers()) {
    *response.add_containers() = DescribeContainer(core, edit.box());
  }
  reply(std::move(response));
}

void Act(Core& core, const v1::StopRequest& /*request*/, Instant /*now*/,
         Reply<v1::StopResponse> reply) {
  log::Info("an operator stops the world");
  const auto done = [reply = std::move(reply)](const absl::Status& status) {
    if (status.ok()) return reply(v1::StopResponse());
    reply(status);
  };
  core.Stop(done);
}

void Act(Core& core, const v1::TakeCensusRequest& /*request*/, Instant now,
         Reply<v1::TakeCensusResponse> reply) {
  core.TakeCensus(std::move(reply), now);
}

}  // namespace tessera::orchestrator
