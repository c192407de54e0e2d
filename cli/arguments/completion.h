// Works out what could come next on a command line.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/arguments/subcommand.h"

namespace tessera::cli {

// Gives the workers, containers or policies of a mesh.
using NameSource = std::function<std::vector<std::string>(Offer, const MeshLocation&)>;

// The answer to the scripts in cli/shells/, for a line that ends at the cursor. Its first line is
// "files", "folders" or "words", and its second is the word that is being typed. Each further line
// is a whole word that begins with that one, and then perhaps a tab and a description.
std::string Complete(Subcommand& root, const std::string& line, const NameSource& names);

}  // namespace tessera::cli
