// `tessera dashboard`: a link that signs a browser in.
#pragma once

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

void AddDashboardCommand(Subcommand& root);

}  // namespace tessera::cli
