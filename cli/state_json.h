// A mesh's state as `tessera status --json` gives it to scripts.
#pragma once

#include <optional>
#include <string>

#include "cli/scaler.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::cli {

// One line.
std::string StateJson(const v1::GetStateResponse& state,
                      const std::optional<WorkerRange>& autoscale);

}  // namespace tessera::cli
