// What a browser opens: the dashboard's files, and /play.
#pragma once

#include <vector>

#include "common/http/server.h"
#include "orchestrator/api/leader.h"

namespace tessera::orchestrator {

// They need no token. `leader` outlives the routes.
void AddPageRoutes(Leader& leader, std::vector<http::Route>& routes);

}  // namespace tessera::orchestrator
