// The commands that look at a running mesh and steer it.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "cli/console.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "common/time.h"

namespace tessera::cli {

absl::Status ShowStatus(const MeshLocation& location, bool with_leases, Console console);
absl::Status Hold(const MeshLocation& location, const std::string& container, double seconds,
                  Console console);
absl::Status Release(const MeshLocation& location, const std::string& container, Console console);

// These wait for the outcome, for at most `timeout`.
absl::Status AwaitMoves(MeshClient& mesh, const Moves& moves, Duration timeout);
absl::Status Move(const MeshLocation& location, const std::string& container,
                  const std::string& worker, Duration timeout, Console console);
absl::Status Drain(const MeshLocation& location, const std::string& worker, Duration timeout,
                   Console console);
absl::Status Stop(const MeshLocation& location, Duration timeout, Console console);

// Words an error from MeshClient::Stop for the operator.
absl::Status StopFailure(const absl::Status& cause);

}  // namespace tessera::cli
