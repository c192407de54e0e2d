// Loads and checks world files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/arguments/subcommand.h"
#include "cli/embedded.h"
#include "tessera/v1/world.pb.h"

namespace tessera::cli {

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
