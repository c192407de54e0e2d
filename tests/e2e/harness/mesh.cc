#include "tests/e2e/harness/mesh.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/process/token.h"
#include "tests/e2e/harness/must.h"

namespace tessera::e2e {

bool IsSettled(const State& state, int workers) {
  const auto ready = [](const v1::WorkerState& worker) { return worker.state() == "ready"; };
  const auto active = [](const v1::LeaseState& lease) { return lease.state() == "active"; };
  return state.phase() == "running" && state.moves().empty() && state.workers_size() == workers &&
         std::ranges::all_of(state.workers(), ready) &&
         std::cmp_equal(state.leases_size() + state.quarantined_size(), state.containers()) &&
         std::ranges::all_of(state.leases(), active);
}

Listeners ListenersOf(Process& orchestrator) {
  const auto address = [](const std::string& line, const std::string& key) {
    const std::size_t start = line.find("127.0.0.1:", line.find(key));
    return line.substr(start, line.find_first_not_of("0123456789.:", start) - start);
  };
  Listeners listeners;
  Await("the orchestrator to listen", [&] {
    const bool exited = orchestrator.HasExited();
    for (const std::string& line : Lines(orchestrator.Errors())) {
      if (!absl::StrContains(line, "listening")) continue;
      listeners = {address(line, "grpc"), address(line, "http")};
      return true;
    }
    if (exited) throw std::runtime_error("the orchestrator did not start");
    return false;
  });
  return listeners;
}

std::filesystem::path ExampleWorld() { return TESSERA_EXAMPLE_WORLD; }

void Mesh::UseTrialGame(const std::string& build) {
  UseGame(TESSERA_TRIAL_GAME, TESSERA_TRIAL_WORLD, build);
}

void Mesh::UseGame(const std::filesystem::path& program, const std::filesystem::path& world,
                   const std::string& build) {
  world_ = world;
  worker_program_ = program;
  environment_["TRIAL_BUILD"] = build;
}

Process& Mesh::StartUp(int workers, const Arguments& more) {
  Arguments arguments = {"up", "--workers", absl::StrCat(workers), "--http", Listeners().http};
  if (world_ != ExampleWorld()) {
    arguments.insert(arguments.end(), {world_, "--worker", worker_program_});
  }
  arguments.insert(arguments.end(), more.begin(), more.end());
  AppendSettings(arguments);
  return StartTessera(arguments);
}

Process& Mesh::Up(int workers, const Arguments& more) {
  Process& up = StartUp(workers, more);
  up.AwaitOutput("is running");
  return up;
}

Process& Mesh::StartOrchestrator(int expected_workers) {
  const absl::StatusOr<MeshFile> before = ReadMeshFile(data_folder());
  Process& orchestrator = LaunchOrchestrator(
      expected_workers,
      before.ok() ? Listeners{before->grpc_address, before->http_address} : Listeners());
  Await("the orchestrator to lead", [&] {
    if (orchestrator.HasExited()) throw std::runtime_error("the orchestrator did not start");
    return ReadMeshFile(data_folder()).value_or(MeshFile()).pid == orchestrator.pid();
  });
  return orchestrator;
}

Process& Mesh::LaunchOrchestrator(int expected_workers, const Listeners& listeners) {
  Must(FindOrCreateToken(data_folder()));
  Arguments arguments = {world_, "--data", data_folder()};
  arguments.insert(arguments.end(), {"--listen", listeners.grpc, "--http", listeners.http});
  arguments.insert(arguments.end(), {"--expect-workers", absl::StrCat(expected_workers)});
  AppendSettings(arguments);
  return sandbox_.Start({Program("tessera-orchestrator"), arguments, environment_});
}

Process& Mesh::StartWorker(const std::string& name, const Arguments& more) {
  return StartMember(worker_program_, name, more);
}

Process& Mesh::StartGateway(const std::string& name, const Arguments& more) {
  Must(FindOrCreateTicketSecret(data_folder()));
  return StartMember(Program("tessera-gateway"), name, more);
}

Process& Mesh::StartMember(const std::filesystem::path& program, const std::string& name,
                           const Arguments& more) {
  Arguments arguments = {"--name", name};
  arguments.insert(arguments.end(), more.begin(), more.end());
  AppendLocation(arguments);
  return sandbox_.Start({program, arguments, environment_});
}

Process& Mesh::StartTessera(Arguments arguments) {
  return sandbox_.Start(TesseraCommand(std::move(arguments)));
}

Outcome Mesh::TryTessera(Arguments arguments) {
  return sandbox_.Run(TesseraCommand(std::move(arguments)));
}

std::string Mesh::Tessera(Arguments arguments) {
  Outcome outcome = TryTessera(std::move(arguments));
  if (outcome.code != 0) throw std::runtime_error(outcome.errors);
  return std::move(outcome.output);
}

State Mesh::GetState() { return Must(client().GetState()); }

State Mesh::AwaitState(const std::string& what, absl::FunctionRef<bool(const State&)> condition) {
  absl::StatusOr<State> state;
  Await(what, [&] {
    state = client().GetState();
    return state.ok() && condition(*state);
  });
  return *state;
}

State Mesh::AwaitSettled(int workers) {
  return AwaitState(absl::StrCat("the mesh to settle on ", workers, " workers"),
                    [&](const State& state) { return IsSettled(state, workers); });
}

void Mesh::AwaitSaves(std::uint64_t count) {
  const State before = GetState();
  AwaitState("every worker to save", [&](const State& state) {
    return std::ranges::all_of(before.workers(), [&](const v1::WorkerState& worker) {
      return WorkerIn(state, worker.id()).saves() >= worker.saves() + count;
    });
  });
}

Ids IdsInAudit(const std::string& json) {
  Ids ids;
  for (const Json& id : Json(json)["ids"].Items()) ids.push_back(std::stoull(id.Text()));
  return ids;
}

Ids Mesh::LiveIds() { return IdsInAudit(Tessera({"audit", "--ids", "--json"})); }

Ids Mesh::SavedIds(const std::string& kind) {
  Ids ids;
  for (const std::string& line : Lines(Tessera({"save", "export"}))) {
    const Json entity(line);
    if (!kind.empty() && entity["kind"].Text() != kind) continue;
    ids.push_back(std::stoull(entity["id"].Text()));
  }
  std::ranges::sort(ids);
  return ids;
}

// An audit lists no kinds.
Ids Mesh::LiveTravellers() {
  Ids ids = LiveIds();
  const Ids travellers = SavedTravellers();
  std::erase_if(ids, [&](std::uint64_t id) { return !std::ranges::binary_search(travellers, id); });
  return ids;
}

std::vector<std::string> Mesh::Events() { return Lines(Tessera({"events"})); }

cli::MeshClient Mesh::client() const {
  return cli::MeshClient({data_folder(), orchestrators_}, Duration::zero());
}

MeshFile Mesh::file() const { return Must(ReadMeshFile(data_folder())); }

std::string Mesh::token() const { return Must(FindToken(data_folder())); }

std::string Mesh::store_url() const {
  const auto url = environment_.find("TESSERA_STORE");
  return url == environment_.end() ? StorePath(data_folder()).string() : url->second;
}

void Mesh::AppendSettings(Arguments& arguments) const {
  for (const auto& [key, value] : settings_) {
    arguments.insert(arguments.end(), {"--set", absl::StrCat(key, "=", value)});
  }
}

void Mesh::AppendLocation(Arguments& arguments) const {
  arguments.insert(arguments.end(), {"--data", data_folder()});
  if (orchestrators_.empty()) return;
  arguments.insert(arguments.end(), {"--orchestrator", absl::StrJoin(orchestrators_, ",")});
}

cli::Command Mesh::TesseraCommand(Arguments arguments) const {
  AppendLocation(arguments);
  return {Program("tessera"), std::move(arguments), environment_};
}

const v1::WorkerState* FindWorker(const State& state, const std::string& name) {
  // A fenced incarnation may still be listed beside its successor.
  const auto found = std::ranges::find_if(state.workers(), [&](const v1::WorkerState& worker) {
    return worker.id() == name && worker.state() != "fenced";
  });
  return found == state.workers().end() ? nullptr : &*found;
}

v1::WorkerState WorkerIn(const State& state, const std::string& name) {
  const v1::WorkerState* worker = FindWorker(state, name);
  if (worker == nullptr) throw std::runtime_error("there is no worker " + name);
  return *worker;
}

v1::LeaseState LeaseOf(const State& state, const std::string& container) {
  const auto found = std::ranges::find(state.leases(), container, &v1::LeaseState::container);
  if (found == state.leases().end()) throw std::runtime_error("there is no lease on " + container);
  return *found;
}

}  // namespace tessera::e2e
