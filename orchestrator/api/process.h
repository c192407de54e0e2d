// The orchestrator process, from its first listener to its exit.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "orchestrator/leases/core.h"

namespace tessera::orchestrator {

struct ProcessOptions {
  CoreOptions core;
  std::filesystem::path data_folder;
  std::string store_url;
  std::string token;
  std::string listen;
  std::string http;
  // Of Tessera.
  std::string version;
};

// Returns OK when the world has stopped, or on SIGTERM or SIGINT, which leave the world running.
// ABORTED if another orchestrator took the lead.
absl::Status RunOrchestrator(const ProcessOptions& options);

}  // namespace tessera::orchestrator
