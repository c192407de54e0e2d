// `tessera plan record`: writes a running mesh's trace.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddRecordCommand(Subcommand& plan);

}  // namespace tessera::cli
