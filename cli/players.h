// `tessera bots` and `tessera ticket`.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddPlayerCommands(Subcommand& root);

}  // namespace tessera::cli
