#include "cli/diagnostics.h"

namespace tessera::cli {

void AddDiagnosticsCommand(Subcommand& /*root*/) {}

}  // namespace tessera::cli
