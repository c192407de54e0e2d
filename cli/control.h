// The commands that look at a running mesh and steer it.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "cli/arguments/subcommand.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "common/time.h"

namespace tessera::cli {

void AddStatusCommand(Subcommand& root);
void AddStopCommand(Subcommand& root);
void AddPlacementCommands(Subcommand& root);

// Gives the command a positional argument, whose value the result will have.
const std::string& TakeContainer(Subcommand& command);
const std::string& TakeWorker(Subcommand& command);

absl::Status AwaitMoves(MeshClient& mesh, const Moves& moves, Duration timeout);

// Words an error from MeshClient::Stop for the operator.
absl::Status StopFailure(const absl::Status& cause);

}  // namespace tessera::cli
