// `tessera plan replay`: runs the planner over a trace.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddReplayCommand(Subcommand& plan);

}  // namespace tessera::cli
