#include "orchestrator/leases/operator_actions.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/log.h"
#include "common/status.h"
#include "orchestrator/leases/operator_checks.h"
#include "orchestrator/leases/state.h"

namespace tessera::orchestrator {
namespace {

constexpr double kLongestHoldSeconds = 24 * 60 * 60;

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
  const std::string id = core.geometry().IdOf(core.geometry().WholeOf(*container));
  const bool in_range = request.seconds() > 0 && request.seconds() <= kLongestHoldSeconds;
  if (!in_range) {
    return reply(absl::InvalidArgumentError("a hold lasts more than 0 s and at most 86400 s"));
  }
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
  const std::string id = core.geometry().IdOf(core.geometry().WholeOf(*container));
  core.fencing().Acquit(core.geometry().WholeOf(*container));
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

void Act(Core& core, const v1::DrainRequest& request, Instant /*now*/,
         Reply<v1::DrainResponse> reply) {
  const absl::StatusOr<WorkerId> worker = PlanDrain(core, request);
  if (!worker.ok()) return reply(worker.status());
  v1::DrainResponse response;
  response.set_incarnation(Raw(*worker));
  CommitAndReply<v1::DrainResponse>(core, {store::command::Drain{*worker}}, std::move(reply),
                                    [response] { return response; });
}

void Act(Core& core, const v1::AddContainerRequest& request, Instant /*now*/,
         Reply<v1::AddContainerResponse> reply) {
  v1::ContainerEdit edit;
  *edit.mutable_box() = request.box();
  if (absl::Status status = CheckEdit(core, edit); !status.ok()) return reply(std::move(status));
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
  log::Info("the world is stopping");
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
