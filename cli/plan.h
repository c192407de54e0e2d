// `tessera plan replay`: runs the planner over a trace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace tessera::cli {

struct ReplayOptions {
  // A file, plain or gzipped, or "-" for standard input.
  std::string trace;
  // Empty for the default.
  std::string policy;
  // The load that fills one worker.
  std::optional<double> capacity;
  // Each KEY=VALUE, as for a world file.
  std::vector<std::string> overrides;
};

// Prints the plan on stdout, and progress and a summary on stderr. A trace that is malformed is
// INVALID_ARGUMENT, after the plan for the steps before the fault.
absl::Status ReplayTrace(const ReplayOptions& options);

}  // namespace tessera::cli
