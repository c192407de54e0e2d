// Reads saved entities back from their shelves.
#pragma once

#include <vector>

#include "common/entity_block.h"
#include "orchestrator/store/shelves.h"
#include "tessera/v1/ledger.pb.h"

namespace tessera::store {

// Within a transaction. Both may hold stale copies: see HandoverLog.

absl::StatusOr<v1::Batch> ReadImage(Database& database, const v1::LeaseRecord& lease);
absl::StatusOr<std::vector<v1::Batch>> ReadDeliveries(Database& database, WorkerId worker);

}  // namespace tessera::store
