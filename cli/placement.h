// The commands that say which worker simulates what: hold, move, pin, drain and their opposites.
#pragma once

#include <string>

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddPlacementCommands(Subcommand& root);

// Gives the command a positional argument, whose value the result will have.
const std::string& TakeContainer(Subcommand& command);

}  // namespace tessera::cli
