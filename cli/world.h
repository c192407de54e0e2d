// Checks world files, and holds the one that `tessera up` runs by default.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/arguments/subcommand.h"
#include "tessera/v1/world.pb.h"

namespace tessera::cli {

// The text of Caravans' world file.
extern const std::string_view kDefaultWorld;

struct WorldChoice {
  // Empty for the default world.
  std::filesystem::path file;
  // Each KEY=VALUE.
  std::vector<std::string> overrides;
};

// Every error is INVALID_ARGUMENT.
absl::StatusOr<v1::WorldConfig> LoadWorld(const WorldChoice& world);

// Gives the command --set.
void AddOverrides(Subcommand& command, std::vector<std::string>& overrides);

void AddCheckCommand(Subcommand& root);

}  // namespace tessera::cli
