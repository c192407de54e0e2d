// `tessera diagnostics`.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddDiagnosticsCommand(Subcommand& root);

}  // namespace tessera::cli
