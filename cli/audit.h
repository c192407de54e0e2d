// `tessera audit`: checks that a live mesh has each of its entities exactly once.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddAuditCommand(Subcommand& root);

}  // namespace tessera::cli
