// What people call a container, which for most that are not authored is not its id.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/geometry/geometry.h"

namespace tessera {

// "arena", "cell_-3_0_7", "cellar/42/hall", or "harbour~3" for a part. The id of one with no box.
std::string DisplayNameOf(const Geometry& geometry, ContainerKey container);

// As Geometry::Find, which knows all those names but the parts'.
std::optional<ContainerKey> FindByDisplayName(const Geometry& geometry, std::string_view name);

}  // namespace tessera
