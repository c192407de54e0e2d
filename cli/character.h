// `tessera save character`.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddCharacterCommand(Subcommand& save);

}  // namespace tessera::cli
