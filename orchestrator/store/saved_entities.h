// Reads saved entities back from their shelves.
#pragma once

#include <vector>

#include "common/entity_block.h"
#include "orchestrator/store/shelves.h"
#include "tessera/v1/ledger.pb.h"
#include "tessera/v1/traits.pb.h"

namespace tessera::store {

// Within a transaction. They may hold stale copies: see HandoverLog.

absl::StatusOr<v1::Batch> ReadImage(Database& database, const v1::LeaseRecord& lease);
absl::StatusOr<v1::Batch> ReadImage(Database& database, Shelf shelf, ContainerKey container);
absl::StatusOr<std::vector<v1::Batch>> ReadDeliveries(Database& database, WorkerId worker);

// The homes that have an image and no lease, in ascending order. Within a transaction.
absl::StatusOr<std::vector<ContainerKey>> ListShelvedHomes(Database& database);

absl::StatusOr<v1::Traits> ReadTraits(const v1::EntityBlock& block, std::size_t row);

}  // namespace tessera::store
