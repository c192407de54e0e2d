// Tells people and scripts that a command has failed.
#pragma once

#include "absl/status/status.h"
#include "cli/console.h"

namespace tessera::cli {

// When a --timeout that the user gave runs out, as timeout(1) has it. The work carries on.
inline constexpr int kExitTimedOut = 124;

// kExitBadUsage for INVALID_ARGUMENT, and kExitFailed for any other error.
int ExitCodeFor(const absl::Status& status);

// On standard error, as a sentence or a line of JSON.
void PrintFailure(const absl::Status& status, Console console);

}  // namespace tessera::cli
