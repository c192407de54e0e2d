// Writes a command's --help.
#pragma once

#include <cstddef>
#include <string>

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

// Prose is wrapped to `width` columns. Examples are not, so that they can be pasted.
std::string HelpText(const Subcommand& command, std::size_t width);

}  // namespace tessera::cli
