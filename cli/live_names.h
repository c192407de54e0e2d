// Asks a running mesh for the names that a shell can complete.
#pragma once

#include <string>
#include <vector>

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

// Gives up within a second or so, and says nothing of why, since someone is in the middle of a
// line.
std::vector<std::string> LiveNames(Offer offer, const MeshLocation& location);

}  // namespace tessera::cli
