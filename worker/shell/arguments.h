// A worker's command line.
#pragma once

#include <string>
#include <variant>

#include "common/process/mesh_access.h"
#include "worker/core/core.h"

namespace tessera::worker {

struct Arguments {
  std::string name;
  MeshAccess mesh;
  std::string listen = "127.0.0.1:0";
  std::string http = "127.0.0.1:0";
  double capacity = 1;
};

// An Exit after --help, or with what was wrong.
std::variant<Arguments, Exit> ParseArguments(int argc, const char* const* argv);

}  // namespace tessera::worker
