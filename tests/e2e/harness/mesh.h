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

// Caravans' world file.
std::filesystem::path ExampleWorld();

class Mesh {
 public:
  // Overrides a key of Caravans' world file, for the processes that start from now on.
  void Set(const std::string& key, const std::string& value) { settings_[key] = value; }

  Process& StartUp(int workers, const Arguments& more = {});
  // Also waits until the world is running.
  Process& Up(int workers, const Arguments& more = {});

  // Returns once it leads. A later one takes the ports of the first.
  Process& StartOrchestrator(int expected_workers);
  Process& StartWorker(const std::string& name);

  // `tessera ARGUMENTS --data DIR`. Tessera returns the output, and throws unless the exit is 0.
  Process& StartTessera(Arguments arguments);
  Outcome TryTessera(Arguments arguments);
  std::string Tessera(Arguments arguments);

  State GetState();
  // Keeps asking while the orchestrator is away.
  State AwaitState(const std::string& what, absl::FunctionRef<bool(const State&)> condition);
  // The world runs on that many workers, all ready, and every lease is active and at rest.
  State AwaitSettled(int workers);
  // Until every worker has made that many more saves.
  void AwaitSaves(std::uint64_t count);

  // Throws unless the audit is clean.
  Ids LiveIds();
  Ids SavedIds();
  std::vector<std::string> Events();

  // It does not wait for a leader.
  cli::MeshClient client() const;
  MeshFile file() const;
  std::string token() const;
  std::filesystem::path data_folder() const { return sandbox_.folder() / "data"; }
  Sandbox& sandbox() { return sandbox_; }

 private:
  void AppendSettings(Arguments& arguments) const;
  cli::Command TesseraCommand(Arguments arguments) const;

  Sandbox sandbox_;
  std::map<std::string, std::string> settings_;
};

// Null if there is none.
const v1::WorkerState* FindWorker(const State& state, const std::string& name);

// These throw if there is none.
v1::WorkerState WorkerIn(const State& state, const std::string& name);
v1::LeaseState LeaseOf(const State& state, const std::string& container);

}  // namespace tessera::e2e
