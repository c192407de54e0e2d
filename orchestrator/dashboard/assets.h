// The files of the dashboard.
#pragma once

#include <span>

#include "common/http/assets.h"

namespace tessera::orchestrator {

std::span<const http::Asset> DashboardAssets();

}  // namespace tessera::orchestrator
