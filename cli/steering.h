// The commands that question and steer a running mesh's planner.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "cli/console.h"
#include "cli/mesh_client.h"
#include "common/time.h"

namespace tessera::cli {

absl::Status Rebalance(const MeshLocation& location, bool dry_run, Console console);
absl::Status Explain(const MeshLocation& location, const std::string& container, Console console);

// Without a choice, these show what is in force. `count` is a number or "auto".
absl::Status Policy(const MeshLocation& location, const std::optional<std::string>& name,
                    Console console);
absl::Status Scale(const MeshLocation& location, const std::optional<std::string>& count,
                   Console console);

// Waits for the move that it starts, for at most `timeout`.
absl::Status Pin(const MeshLocation& location, const std::string& container,
                 const std::string& worker, Duration timeout, Console console);
absl::Status Unpin(const MeshLocation& location, const std::string& container, Console console);

}  // namespace tessera::cli
