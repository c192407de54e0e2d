// Serves the admin API's unary methods as JSON, at POST /api/v1/METHOD.
#pragma once

#include <functional>
#include <vector>

#include "common/http/server.h"
#include "orchestrator/api/admin.h"

namespace tessera::orchestrator {

// `admin` outlives the routes. Calls that are still waiting give up once `is_closing`.
void AddAdminRoutes(Admin& admin, const std::function<bool()>& is_closing,
                    std::vector<http::Route>& routes);

}  // namespace tessera::orchestrator
