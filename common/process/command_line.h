// How each server program reads its command line.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>

#include "common/process/exit_code.h"

namespace tessera {

// Returns the exit code if the program is to end, having printed its help, its version or a
// mistake.
inline std::optional<int> ParseCommandLine(CLI::App& app, const char* version, int argc,
                                           const char* const* argv) {
  app.set_version_flag("--version", version);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitDone : kExitBadUsage;
  }
  return std::nullopt;
}

}  // namespace tessera
