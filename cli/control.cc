#include "cli/control.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/folder_lock.h"
#include "cli/render.h"
#include "cli/wait.h"
#include "common/geometry/container_id.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

// The element of `rows` whose `field` is `value`, or null.
template <typename Rows, typename Value, typename Field>
const typename Rows::value_type* Find(const Rows& rows, const Value& value, Field field) {
  const auto found = std::ranges::find(rows, value, field);
  return found == rows.end() ? nullptr : &*found;
}

absl::StatusOr<bool> HasArrived(const v1::GetStateResponse& state, const std::string& container,
                                const std::string& worker) {
  if (Find(state.moves(), container, &v1::MoveState::container) != nullptr) return false;
  const v1::LeaseState* lease = Find(state.leases(), container, &v1::LeaseState::container);
  if (lease == nullptr && KeyFromId(container)) {
    return absl::AbortedError(container + " has no owner any more: it went idle, or was removed");
  }
  if (lease == nullptr || lease->state() != "active") return false;
  if (lease->worker() == worker) return true;
  return absl::AbortedError(absl::StrCat("the move was called off, and ", container, " is on ",
                                         lease->worker(), "; the orchestrator's log says why"));
}

absl::StatusOr<bool> HasLeft(const v1::GetStateResponse& state, std::uint64_t incarnation) {
  const v1::WorkerState* worker = Find(state.workers(), incarnation, &v1::WorkerState::incarnation);
  if (worker == nullptr) return true;
  if (worker->state() != "fenced") return false;
  return absl::AbortedError(
      absl::StrCat(worker->id(),
                   " was lost before it had drained; what it held is restored from its last save"));
}

// So that `tessera stop && tessera up` finds the folder free.
absl::Status AwaitFreeFolder(const std::filesystem::path& folder, Duration timeout) {
  return WaitUntil(
      [&] { return !absl::IsAlreadyExists(FolderLock::Take(folder).status()); }, timeout,
      absl::DeadlineExceededError("the world is saved, but its `tessera up` has not exited yet"));
}

absl::Status ShowStatus(const MeshLocation& location, bool with_leases, Console console) {
  TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, MeshClient(location).GetState());
  return Console::Print(console.json ? StateJson(state) : StateText(state, with_leases));
}

absl::Status Hold(const MeshLocation& location, const std::string& container, double seconds,
                  Console console) {
  TESSERA_ASSIGN_OR_RETURN(const v1::HoldResponse response,
                           MeshClient(location).Hold(container, seconds));
  JsonWriter json;
  WriteHold(response.hold(), json.BeginObject().Key("hold"));
  return console.Report(absl::StrFormat("%s is held for %g s.\n", container, seconds), json);
}

absl::Status Release(const MeshLocation& location, const std::string& container, Console console) {
  TESSERA_ASSIGN_OR_RETURN(const v1::ReleaseResponse response,
                           MeshClient(location).Release(container));
  JsonWriter json;
  WriteHolds(response.holds(), json.BeginObject().Key("holds"));
  if (response.holds().empty()) return console.Report(container + " is free to move.\n", json);
  return console.Report("Released, but these holds remain:\n" + HoldsText(response.holds()), json);
}

absl::Status Move(const MeshLocation& location, const std::string& container,
                  const std::string& worker, Duration timeout, Console console) {
  MeshClient mesh(location);
  v1::MoveRequest request;
  request.set_container(container);
  request.set_worker(worker);
  TESSERA_ASSIGN_OR_RETURN(const auto response, mesh.Call<v1::MoveResponse>(request));
  TESSERA_RETURN_IF_ERROR(AwaitMoves(mesh, response.moves(), timeout));

  std::string text;
  JsonWriter json;
  json.BeginObject().Key("worker").String(worker).Key("moved").BeginArray();
  for (const v1::MoveState& move : response.moves()) {
    absl::StrAppend(&text, "Moved ", move.container(), " from ", move.from(), " to ", worker,
                    ".\n");
    json.String(move.container());
  }
  if (text.empty()) text = absl::StrCat(container, " is on ", worker, " already.\n");
  return console.Report(text, json.EndArray());
}

absl::Status Drain(const MeshLocation& location, const std::string& worker, Duration timeout,
                   Console console) {
  MeshClient mesh(location);
  TESSERA_ASSIGN_OR_RETURN(const v1::DrainResponse response, mesh.Drain(worker));
  const auto left = [&]() -> absl::StatusOr<bool> {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetState());
    return HasLeft(state, response.incarnation());
  };
  TESSERA_RETURN_IF_ERROR(WaitUntil(
      left, timeout,
      absl::DeadlineExceededError(worker + " is still draining; follow it with `tessera status`")));
  JsonWriter json;
  return console.Report(worker + " is drained and has left the mesh.\n",
                        json.BeginObject().Key("drained").String(worker));
}

absl::Status Stop(const MeshLocation& location, Duration timeout, Console console) {
  MeshClient mesh(location);
  const bool stopped_already = mesh.WorldStopped();
  const absl::Status status = mesh.Stop(timeout);
  // The orchestrator may have exited before its answer got here.
  const bool stopped_unheard = absl::IsUnavailable(status) && mesh.WorldStopped();
  if (!status.ok() && !stopped_unheard) return StopFailure(status);
  if (location.local()) TESSERA_RETURN_IF_ERROR(AwaitFreeFolder(location.data_folder, timeout));

  JsonWriter json;
  return console.Report(
      stopped_already ? "The world is stopped already.\n" : "The world is saved and stopped.\n",
      json.BeginObject().Key("phase").String("stopped"));
}

}  // namespace

absl::Status AwaitMoves(MeshClient& mesh, const Moves& moves, Duration timeout) {
  const auto all_arrived = [&]() -> absl::StatusOr<bool> {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetState());
    for (const v1::MoveState& move : moves) {
      absl::StatusOr<bool> arrived = HasArrived(state, move.container(), move.to());
      if (!arrived.ok() || !*arrived) return arrived;
    }
    return true;
  };
  return WaitUntil(
      all_arrived, timeout,
      absl::DeadlineExceededError("the move is still under way; follow it with `tessera status`"));
}

absl::Status StopFailure(const absl::Status& cause) {
  if (!absl::IsDataLoss(cause)) return cause;
  return absl::DataLossError(absl::StrCat("the world has stopped, but could not be saved in full (",
                                          cause.message(),
                                          "); it will resume from its last committed save"));
}

const std::string& TakeContainer(Subcommand& command) {
  auto& container = command.Keep<std::string>();
  command.Positional("CONTAINER", Text(container), "A name or id, as in `tessera status --leases`")
      .Offers(Offer::kContainers);
  return container;
}

const std::string& TakeWorker(Subcommand& command) {
  auto& worker = command.Keep<std::string>();
  command.Positional("WORKER", Text(worker), "As in `tessera status`").Offers(Offer::kWorkers);
  return worker;
}

void AddStatusCommand(Subcommand& root) {
  Subcommand& command = root.Add("status", "Show the world, its workers, moves and holds");
  bool& leases = command.Keep<bool>();
  command.Flag("--leases", leases, "Also list each container's lease");
  command.TakesMesh().Example("tessera status", "See how the mesh is doing");
  command.Runs(
      [&](const Context& context) { return ShowStatus(context.mesh, leases, context.console); });
}

void AddStopCommand(Subcommand& root) {
  Subcommand& command = root.Add("stop", "Save the world and stop its mesh");
  command.TakesMesh().TakesTimeout();
  command.Example("tessera stop && tessera up", "Restart the mesh, and lose nothing");
  command.Runs([](const Context& context) {
    return Stop(context.mesh, context.timeout(), context.console);
  });
}

void AddPlacementCommands(Subcommand& root) {
  Subcommand& hold = root.Add("hold", "Keep a container on its worker for a while");
  const std::string& held = TakeContainer(hold);
  double& seconds = hold.Keep<double>() = 120;
  hold.Option("--seconds SECONDS", Seconds(seconds), "For how long; 120 by default");
  hold.TakesMesh().Example("tessera hold atlanta --seconds 600", "Keep it still for ten minutes");
  hold.Runs(
      [&](const Context& context) { return Hold(context.mesh, held, seconds, context.console); });

  Subcommand& release = root.Add("release", "End an operator's hold, or a quarantine");
  const std::string& released = TakeContainer(release);
  release.TakesMesh().Example("tessera release atlanta", "Let the planner move it again");
  release.Runs(
      [&](const Context& context) { return Release(context.mesh, released, context.console); });

  Subcommand& move = root.Add("move", "Move a container to a worker");
  const std::string& moved = TakeContainer(move);
  const std::string& to = TakeWorker(move);
  move.TakesMesh().TakesTimeout().Example("tessera move atlanta w2", "Have w2 simulate it");
  move.Runs([&](const Context& context) {
    return Move(context.mesh, moved, to, context.timeout(), context.console);
  });

  Subcommand& drain = root.Add("drain", "Empty a worker and let it exit");
  const std::string& drained = TakeWorker(drain);
  drain.TakesMesh().TakesTimeout().Example("tessera drain w3", "Retire it, and lose nothing");
  drain.Runs([&](const Context& context) {
    return Drain(context.mesh, drained, context.timeout(), context.console);
  });
}

}  // namespace tessera::cli
