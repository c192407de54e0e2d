// The commands that read or copy what a world has stored. An empty `store_url` stands for the data
// folder's own store, subject to ChooseStore.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "cli/console.h"
#include "cli/mesh_client.h"

namespace tessera::cli {

struct EventsOptions {
  std::optional<std::uint64_t> after;
  bool follow = false;
  bool with_cursors = false;
};

// These two ask the mesh, and read the store themselves if it is down.
absl::Status PrintEvents(const MeshLocation& location, const std::string& store_url,
                         EventsOptions options);
absl::Status ExportSave(const MeshLocation& location, const std::string& store_url);

// Whether the store holds a world that has been seeded.
absl::StatusOr<bool> HasSavedWorld(const MeshLocation& location, const std::string& store_url);

// DATA_LOSS if the store records that the world stopped without every last save.
absl::Status CheckStopWasSaved(const MeshLocation& location, const std::string& store_url);

absl::Status Backup(const MeshLocation& location, const std::string& store_url,
                    const std::filesystem::path& file, Console console);
absl::Status Restore(const MeshLocation& location, const std::string& store_url,
                     const std::filesystem::path& file, Console console);

}  // namespace tessera::cli
