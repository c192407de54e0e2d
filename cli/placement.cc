#include "cli/placement.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/mesh_client.h"
#include "cli/outcomes.h"
#include "cli/render.h"
#include "common/planning_json.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

constexpr double kDefaultHoldSeconds = 120;

const std::string& TakeWorker(Subcommand& command) {
  auto& worker = command.Keep<std::string>();
  command.Positional("WORKER", Text(worker), "As in `tessera status`").Offers(Offer::kWorkers);
  return worker;
}

absl::Status Hold(const std::string& container, double seconds, const Context& context) {
  TESSERA_ASSIGN_OR_RETURN(const auto response, MeshClient(context.mesh).Hold(container, seconds));
  JsonWriter json;
  WriteHold(response.hold(), json.BeginObject().Key("hold"));
  WriteNamesKey(response.names(), json);
  return context.console.Report(absl::StrFormat("%s is held for %g s.\n", container, seconds),
                                json);
}

void AddHold(Subcommand& root) {
  Subcommand& command = root.Add("hold", "Keep a container on its worker for a while");
  const std::string& container = TakeContainer(command);
  double& seconds = command.Keep<double>() = kDefaultHoldSeconds;
  command.Option("--seconds SECONDS", Seconds(seconds),
                 absl::StrCat("For how long; ", kDefaultHoldSeconds, " by default"));
  command.TakesMesh().Example("tessera hold atlanta --seconds 600",
                              "Keep it still for ten minutes");
  command.Runs([&](const Context& context) { return Hold(container, seconds, context); });
}

absl::Status Release(const std::string& container, const Context& context) {
  TESSERA_ASSIGN_OR_RETURN(const auto response, MeshClient(context.mesh).Release(container));
  JsonWriter json;
  WriteArray(response.holds(), WriteHold, json.BeginObject().Key("holds"));
  WriteNamesKey(response.names(), json);
  if (response.holds().empty()) {
    return context.console.Report(container + " is free to move.\n", json);
  }
  const std::string holds = HoldsText(response.holds(), response.names(), Console::Width());
  return context.console.Report("Released, but these holds remain:\n" + holds, json);
}

void AddRelease(Subcommand& root) {
  Subcommand& command = root.Add("release", "End an operator's hold, or a quarantine");
  const std::string& container = TakeContainer(command);
  command.TakesMesh().Example("tessera release atlanta", "Let the planner move it again");
  command.Runs([&](const Context& context) { return Release(container, context); });
}

absl::Status Move(const std::string& container, const std::string& worker, const Context& context) {
  MeshClient mesh(context.mesh);
  v1::MoveRequest request;
  request.set_container(container);
  request.set_worker(worker);
  TESSERA_ASSIGN_OR_RETURN(const auto response, mesh.Call<v1::MoveResponse>(request));
  TESSERA_RETURN_IF_ERROR(AwaitMoves(mesh, response.moves(), response.names(), context.timeout()));

  std::string text;
  JsonWriter json;
  json.BeginObject().Key("worker").String(worker).Key("moved").BeginArray();
  for (const v1::MoveState& move : response.moves()) {
    absl::StrAppendFormat(&text, "Moved %s from %s to %s.\n",
                          NameOf(move.container(), response.names()), move.from(), worker);
    json.String(move.container());
  }
  WriteNamesKey(response.names(), json.EndArray());
  if (text.empty()) text = absl::StrCat(container, " is on ", worker, " already.\n");
  return context.console.Report(text, json);
}

void AddMove(Subcommand& root) {
  Subcommand& command = root.Add("move", "Move a container to a worker");
  const std::string& container = TakeContainer(command);
  const std::string& worker = TakeWorker(command);
  command.TakesMesh().TakesTimeout().Example("tessera move atlanta w2", "Have w2 simulate it");
  command.Runs([&](const Context& context) { return Move(container, worker, context); });
}

absl::Status Pin(const std::string& container, const std::string& worker, const Context& context) {
  MeshClient mesh(context.mesh);
  v1::PinRequest request;
  request.set_container(container);
  request.set_worker(worker);
  TESSERA_ASSIGN_OR_RETURN(const auto response, mesh.Call<v1::PinResponse>(request));
  const absl::Status moved =
      AwaitMoves(mesh, response.moves(), response.names(), context.timeout());
  if (!moved.ok()) return {moved.code(), absl::StrCat("the pin is made, but ", moved.message())};

  std::string text = absl::StrCat(container, " is pinned to ", worker, ".\n");
  if (!response.delay().empty()) {
    absl::StrAppend(&text, "It will move there when it can. For now, ", response.delay(), ".\n");
  }
  JsonWriter json;
  WritePin(response.pin(), json.BeginObject().Key("pin"));
  WriteNamesKey(response.names(), json.Key("delay").String(response.delay()));
  return context.console.Report(text, json);
}

void AddPin(Subcommand& root) {
  Subcommand& command = root.Add("pin", "Move a container to a worker, and keep it there");
  const std::string& container = TakeContainer(command);
  const std::string& worker = TakeWorker(command);
  command.TakesMesh().TakesTimeout();
  command.Example("tessera pin atlanta w1", "Keep it on w1, through restarts too");
  command.Runs([&](const Context& context) { return Pin(container, worker, context); });
}

absl::Status Unpin(const std::string& container, const Context& context) {
  v1::UnpinRequest request;
  request.set_container(container);
  TESSERA_ASSIGN_OR_RETURN(const auto response,
                           MeshClient(context.mesh).Call<v1::UnpinResponse>(request));
  JsonWriter json;
  json.BeginObject().Key("unpinned").String(response.container());
  WriteNamesKey(response.names(), json.Key("filePin").String(response.file_pin()));
  if (response.file_pin().empty()) {
    return context.console.Report(container + " has no pin now.\n", json);
  }
  return context.console.Report(absl::StrFormat("The world file's pin of %s to %s applies again.\n",
                                                container, response.file_pin()),
                                json);
}

void AddUnpin(Subcommand& root) {
  Subcommand& command = root.Add("unpin", "End a pin");
  const std::string& container = TakeContainer(command);
  command.TakesMesh().Example("tessera unpin atlanta", "Give it back to the planner");
  command.Runs([&](const Context& context) { return Unpin(container, context); });
}

absl::Status Drain(const std::string& worker, const Context& context) {
  MeshClient mesh(context.mesh);
  TESSERA_ASSIGN_OR_RETURN(const v1::DrainResponse response, mesh.Drain(worker));
  TESSERA_RETURN_IF_ERROR(AwaitDrain(mesh, worker, response.incarnation(), context.timeout()));
  JsonWriter json;
  return context.console.Report(worker + " is drained and has left the mesh.\n",
                                json.BeginObject().Key("drained").String(worker));
}

void AddDrain(Subcommand& root) {
  Subcommand& command = root.Add("drain", "Empty a worker and let it exit");
  const std::string& worker = TakeWorker(command);
  command.TakesMesh().TakesTimeout().Example("tessera drain w3", "Retire it, and lose nothing");
  command.Runs([&](const Context& context) { return Drain(worker, context); });
}

}  // namespace

const std::string& TakeContainer(Subcommand& command) {
  auto& container = command.Keep<std::string>();
  command.Positional("CONTAINER", Text(container), "A name or id, as in `tessera status --leases`")
      .Offers(Offer::kContainers);
  return container;
}

void AddPlacementCommands(Subcommand& root) {
  for (const auto add : {AddMove, AddHold, AddRelease, AddPin, AddUnpin, AddDrain}) add(root);
}

}  // namespace tessera::cli
