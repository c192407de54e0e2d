// `tessera status`, once or as it changes.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddStatusCommand(Subcommand& root);

}  // namespace tessera::cli
