// Containers and places, between the game's terms and the mesh's.
#pragma once

#include <optional>

#include "common/geometry/geometry.h"
#include "tessera/place.h"
#include "tessera/v1/traits.pb.h"

namespace tessera::worker {

ContainerInfo InfoOf(const Geometry& geometry, ContainerKey container);

// Nothing if the position is not finite, or the world has no such scope.
std::optional<v1::Place> ToMessage(const Geometry& geometry, const Place& place);
std::optional<ContainerKey> HomeOf(const Geometry& geometry, const v1::Place& place);

}  // namespace tessera::worker
