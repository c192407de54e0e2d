// The commands about `tessera` itself: help, version and completion.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

absl::Status PrintVersion(Console console);

void AddAboutCommands(Subcommand& root);

}  // namespace tessera::cli
