// Lets `tessera status` know the range that a local mesh's `tessera up` keeps its workers within.
#pragma once

#include <filesystem>
#include <optional>

#include "absl/status/status.h"
#include "cli/mesh_location.h"
#include "cli/scaler.h"

namespace tessera::cli {

// The note holds for as long as this process lives.
absl::Status NoteAutoscale(const std::filesystem::path& data_folder,
                           const std::optional<WorkerRange>& range);

// Nothing for a mesh elsewhere.
std::optional<WorkerRange> NotedAutoscale(const MeshLocation& mesh);

}  // namespace tessera::cli
