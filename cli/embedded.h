// What the build puts into the command.
#pragma once

#include <span>
#include <string_view>

namespace tessera::cli {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

extern const std::string_view kVersion;

// The text of Caravans' world file.
extern const std::string_view kDefaultWorld;

// The files of cli/starter/ and cli/shells/.
std::span<const EmbeddedFile> StarterFiles();
std::span<const EmbeddedFile> CompletionScripts();

}  // namespace tessera::cli
