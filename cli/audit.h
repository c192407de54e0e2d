// `tessera audit`: checks that a live mesh has each of its entities exactly once.
#pragma once

#include "absl/status/status.h"
#include "cli/console.h"
#include "cli/mesh_client.h"
#include "common/time.h"

namespace tessera::cli {

// Prints the report, and returns DATA_LOSS if any entity is doubled or missing.
absl::Status Audit(const MeshLocation& location, bool with_live_ids, Duration timeout,
                   Console console);

}  // namespace tessera::cli
