// `tessera plan record`: writes a running mesh's trace.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "cli/console.h"
#include "cli/mesh_client.h"

namespace tessera::cli {

// A plan is scored on the step after the one that it saw.
inline constexpr int kFewestTraceSteps = 2;

struct RecordOptions {
  // A new file, or "-" for standard output.
  std::string trace = "-";
  // It ends at the first of these, at SIGINT or SIGTERM, or when the world stops.
  std::optional<double> seconds;
  std::optional<int> steps;
};

// However it ends, it has written a valid trace or nothing. Progress goes to stderr.
absl::Status RecordTrace(const MeshLocation& location, const RecordOptions& options,
                         Console console);

}  // namespace tessera::cli
