// The commands that read or copy what a world has stored. An empty `store_url` stands for the data
// folder's own store, subject to ChooseStore.
#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "cli/arguments/subcommand.h"
#include "cli/mesh_client.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::cli {

void AddEventsCommand(Subcommand& root);
void AddSaveCommands(Subcommand& save);

// The data folder's store says nothing about a mesh elsewhere.
bool KnowsStore(const MeshLocation& location, const std::string& store_url);
// It does not wait for a leader where the store gives the same answer.
MeshClient ClientFor(const MeshLocation& location, const std::string& store_url);
// For reading.
absl::StatusOr<std::unique_ptr<store::Database>> OpenStore(const MeshLocation& location,
                                                           const std::string& store_url);

// Whether the store holds a world that has been seeded.
absl::StatusOr<bool> HasSavedWorld(const MeshLocation& location, const std::string& store_url);

// DATA_LOSS if the store records that the world stopped without every last save.
absl::Status CheckStopWasSaved(const MeshLocation& location, const std::string& store_url);

}  // namespace tessera::cli
