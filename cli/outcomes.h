// Waits for moves and drains to end, and shows their progress.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "common/time.h"

namespace tessera::cli {

// Each is ABORTED if the thing was called off, and DEADLINE_EXCEEDED if it is still under way.
absl::Status AwaitMoves(MeshClient& mesh, const Moves& moves, const ContainerNames& names,
                        Duration timeout);
absl::Status AwaitDrain(MeshClient& mesh, const std::string& worker, std::uint64_t incarnation,
                        Duration timeout);

}  // namespace tessera::cli
