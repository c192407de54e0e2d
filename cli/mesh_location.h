// Where a command looks for its mesh.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/process/mesh_file.h"

namespace tessera::cli {

struct MeshLocation {
  std::filesystem::path data_folder = kDefaultDataFolder;
  // Each HOST:PORT. If there is none, the data folder's mesh file gives the address.
  std::vector<std::string> orchestrators;

  bool local() const { return orchestrators.empty(); }
};

}  // namespace tessera::cli
