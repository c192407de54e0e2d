#include "cli/players.h"

namespace tessera::cli {

void AddPlayerCommands(Subcommand& /*root*/) {}

}  // namespace tessera::cli
