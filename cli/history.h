// The commands that show what the planner and the operators have lately done.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddHistoryCommands(Subcommand& root);

}  // namespace tessera::cli
