// Runs a local mesh: starts its processes, restarts those that die, and stops the world on a
// signal.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/child.h"
#include "cli/console.h"
#include "cli/scaler.h"
#include "common/process/address.h"

namespace tessera::cli {

struct LocalMesh {
  std::filesystem::path data_folder;
  // Empty for the data folder's own.
  std::string store_url;
  // The supervisor adds the arguments that give names and addresses.
  Command orchestrator;
  Command worker;
  Command gateway;
  // Rather than Caravans.
  bool own_game = false;
  // How many to begin with.
  int workers = 0;
  std::optional<WorkerRange> autoscale;
  Address http;
  int gateways = 0;
  // Of the first. 0 for free ones.
  int gateway_port = 0;
};

// Returns when every process has ended; with OK only if the world was saved and stopped, or had
// not begun.
absl::Status Supervise(const LocalMesh& mesh, Console console);

}  // namespace tessera::cli
