// The commands that steer a running mesh's planner: rebalance, policy and scale.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddSteeringCommands(Subcommand& root);

}  // namespace tessera::cli
