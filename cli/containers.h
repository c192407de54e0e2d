// The commands that make, remove and list runtime containers.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddContainerCommands(Subcommand& root);

}  // namespace tessera::cli
