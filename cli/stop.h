// `tessera stop`.
#pragma once

#include "absl/status/status.h"
#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddStopCommand(Subcommand& root);

// Words an error from MeshClient::Stop for the operator.
absl::Status StopFailure(const absl::Status& cause);

}  // namespace tessera::cli
