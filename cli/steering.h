// The commands that question and steer a running mesh's planner.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddSteeringCommands(Subcommand& root);

}  // namespace tessera::cli
