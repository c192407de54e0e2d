// What a worker or a gateway needs in order to join a mesh.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace tessera {

struct MeshAccess {
  // Each HOST:PORT.
  std::vector<std::string> orchestrators;
  // Set if that address came from a data folder, where it can change.
  std::string followed_folder;
  std::string token;
  // It need not exist.
  std::string data_folder;

  // Checks the addresses that were given, or else takes the data folder's; and finds the token.
  absl::Status Complete(const std::string& folder);

  // Where the followed folder's orchestrator is now, unless that is `known`. One that takes any
  // free port has another after a restart.
  std::optional<std::string> NewAddress(const std::string& known) const;
};

// HOST-PID.
std::string DefaultProcessName();

}  // namespace tessera
