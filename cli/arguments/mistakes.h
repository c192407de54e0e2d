// Words what is wrong with a command line, and guesses what was meant.
#pragma once

#include <string>
#include <vector>

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

// For `arguments` that do not begin with one of the commands below `group`.
std::string DescribeMissingCommand(const Subcommand& group,
                                   const std::vector<std::string>& arguments);

// For words that none of the command's parameters took.
std::string DescribeExtras(const Subcommand& command, const std::vector<std::string>& extras);

}  // namespace tessera::cli
