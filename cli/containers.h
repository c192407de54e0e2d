// The commands that make, remove and list runtime containers.
#pragma once

#include <array>
#include <string>

#include "absl/status/status.h"
#include "cli/console.h"
#include "cli/mesh_client.h"

namespace tessera::cli {

struct ContainerShape {
  std::array<double, 3> center{};
  std::array<double, 3> size{};
  double yaw_degrees = 0;
};

absl::Status AddContainer(const MeshLocation& location, const std::string& name,
                          const ContainerShape& shape, Console console);
absl::Status RemoveContainer(const MeshLocation& location, const std::string& container,
                             Console console);
absl::Status ListContainers(const MeshLocation& location, Console console);

}  // namespace tessera::cli
