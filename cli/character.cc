#include "cli/character.h"

namespace tessera::cli {

void AddCharacterCommand(Subcommand& /*save*/) {}

}  // namespace tessera::cli
