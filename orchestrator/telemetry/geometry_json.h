// The body of GET /api/map/geometry.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/geometry/geometry.h"

namespace tessera::telemetry {

// `on_demand` lists, in ascending order, the on-demand containers to show.
std::string GeometryJson(const Geometry& geometry, std::string_view world_name,
                         std::span<const ContainerKey> on_demand = {});

}  // namespace tessera::telemetry
