// Every command that `tessera` has.
#pragma once

#include <memory>

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

// Good for one command line, since parsing stores into it.
std::unique_ptr<Subcommand> MakeCommands();

}  // namespace tessera::cli
