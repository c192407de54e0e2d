// The body of GET /api/map/geometry.
#pragma once

#include <string>
#include <string_view>

#include "common/geometry/geometry.h"

namespace tessera::telemetry {

std::string GeometryJson(const Geometry& geometry, std::string_view world_name);

}  // namespace tessera::telemetry
