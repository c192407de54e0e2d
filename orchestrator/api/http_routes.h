// The orchestrator's HTTP routes.
#pragma once

#include <vector>

#include "common/http/server.h"
#include "orchestrator/api/leader.h"

namespace tessera::orchestrator {

// `leader` outlives the routes.
std::vector<http::Route> HttpRoutes(Leader& leader, const Geometry& geometry,
                                    const std::string& world_name);

}  // namespace tessera::orchestrator
