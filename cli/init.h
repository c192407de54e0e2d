// `tessera init`: writes a starter game.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddInitCommand(Subcommand& root);

}  // namespace tessera::cli
