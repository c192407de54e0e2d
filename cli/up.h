// `tessera up`: prepares a data folder and supervises a mesh in it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "cli/arguments/subcommand.h"
#include "cli/console.h"
#include "cli/world.h"

namespace tessera::cli {

struct UpOptions {
  WorldChoice world;
  std::filesystem::path data_folder;
  // Empty for the data folder's own.
  std::string store_url;
  // By default 3, or the nearest that `autoscale` allows.
  std::optional<int> workers;
  // MIN:MAX.
  std::optional<std::string> autoscale;
  std::string http_address = "127.0.0.1:7080";
  // Empty for Caravans.
  std::filesystem::path worker_program;
  int gateways = 1;
  // Of the first, which the others follow. 0 for free ones.
  int gateway_port = 0;
  bool debug = false;
};

void AddUpCommand(Subcommand& root);

}  // namespace tessera::cli
