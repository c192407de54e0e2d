// Finds the command that a command line names, and gives it its arguments.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/arguments/subcommand.h"

namespace tessera::cli {

struct Selection {
  // The deepest that was named, which is the root if none was.
  Subcommand* command = nullptr;
  // All the other words, in their order.
  std::vector<std::string> arguments;
};

// The options that say where the mesh is, and flags, may also stand before the command's name.
Selection Select(Subcommand& root, const std::vector<std::string>& words);

bool NamesUnknownCommand(const Selection& selection);

// Whether `flag` is among the arguments, before any "--".
bool Mentions(const Selection& selection, const std::string& flag);

// Runs the command's readers. Every error is INVALID_ARGUMENT, as for a command that cannot run.
absl::Status Parse(const Selection& selection);

}  // namespace tessera::cli
