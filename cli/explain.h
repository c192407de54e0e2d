// `tessera explain`: why a container is where it is.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddExplainCommand(Subcommand& root);

}  // namespace tessera::cli
