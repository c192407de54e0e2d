// A mesh of real processes on free ports, started through `tessera up` or one process at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "cli/mesh_client.h"
#include "common/process/mesh_file.h"
#include "tests/e2e/harness/json.h"
#include "tests/e2e/harness/sandbox.h"

namespace tessera::e2e {

using State = v1::GetStateResponse;

// Entity ids in ascending order, with any repeats.
using Ids = std::vector<std::uint64_t>;

// From the output of `tessera audit --ids --json`.
Ids IdsInAudit(const std::string& json);

// Where an orchestrator listens.
struct Listeners {
  std::string grpc = "127.0.0.1:0";
  std::string http = "127.0.0.1:0";
};

// Waits for them to appear in its log.
Listeners ListenersOf(Process& orchestrator);

// Caravans' world file.
std::filesystem::path ExampleWorld();

// It runs Caravans on SQLite, unless it is told otherwise.
class Mesh {
 public:
  // These apply to the processes that start from now on.
  void Set(const std::string& key, const std::string& value) { settings_[key] = value; }
  void Unset(const std::string& key) { settings_.erase(key); }
  // The game in tests/e2e/game, which describes its builds.
  void UseTrialGame(const std::string& build = "");
  void UseGame(const std::filesystem::path& program, const std::filesystem::path& world,
               const std::string& build = "");
  void UseStore(const std::string& url) { environment_["TESSERA_STORE"] = url; }
  // For workers and the CLI, in place of the data folder's address.
  void UseOrchestrators(std::vector<std::string> addresses) {
    orchestrators_ = std::move(addresses);
  }

  Process& StartUp(int workers, const Arguments& more = {});
  // Also waits until the world is running.
  Process& Up(int workers, const Arguments& more = {});

  // Returns once it leads. A later one takes the ports of the first.
  Process& StartOrchestrator(int expected_workers);
  // Returns at once. It may have to stand by.
  Process& LaunchOrchestrator(int expected_workers, const Listeners& listeners = {});
  Process& StartWorker(const std::string& name, const Arguments& more = {});
  Process& StartGateway(const std::string& name, const Arguments& more = {});

  // `tessera ARGUMENTS --data DIR`. Tessera returns the output, and throws unless the exit is 0.
  Process& StartTessera(Arguments arguments);
  Outcome TryTessera(Arguments arguments);
  std::string Tessera(Arguments arguments);

  State GetState();
  // Keeps asking while the orchestrator is away.
  State AwaitState(const std::string& what, absl::FunctionRef<bool(const State&)> condition);
  State AwaitSettled(int workers);
  // Until every worker has made that many more saves.
  void AwaitSaves(std::uint64_t count);

  // Throws unless the audit is clean.
  Ids LiveIds();
  // Of one kind, or of all.
  Ids SavedIds(const std::string& kind = "");
  // Caravans' other entities come and go with its cellars.
  Ids LiveTravellers();
  Ids SavedTravellers() { return SavedIds("traveller"); }
  std::vector<std::string> Events();

  // It does not wait for a leader.
  cli::MeshClient client() const;
  MeshFile file() const;
  std::string token() const;
  std::string store_url() const;
  std::filesystem::path data_folder() const { return sandbox_.folder() / "data"; }
  Sandbox& sandbox() { return sandbox_; }

 private:
  Process& StartMember(const std::filesystem::path& program, const std::string& name,
                       const Arguments& more);
  void AppendSettings(Arguments& arguments) const;
  void AppendLocation(Arguments& arguments) const;
  cli::Command TesseraCommand(Arguments arguments) const;

  Sandbox sandbox_;
  std::map<std::string, std::string> settings_;
  std::map<std::string, std::string> environment_;
  std::filesystem::path world_ = ExampleWorld();
  std::filesystem::path worker_program_ = Program("tessera-worker");
  std::vector<std::string> orchestrators_;
};

// The world runs on that many workers, all ready, and every container that is not quarantined has
// a lease that is active and at rest.
bool IsSettled(const State& state, int workers);

// Null if there is none.
const v1::WorkerState* FindWorker(const State& state, const std::string& name);

// These throw if there is none.
v1::WorkerState WorkerIn(const State& state, const std::string& name);
v1::LeaseState LeaseOf(const State& state, const std::string& container);

}  // namespace tessera::e2e
