// Reads and compacts the saved journals of handovers.
#pragma once

#include "common/handover_log.h"
#include "orchestrator/store/shelves.h"

namespace tessera::store {

// Both within a transaction.

absl::StatusOr<HandoverLog> ReadJournals(Database& database);

// Replaces the saved journals with one sealed journal of what `log` knows.
//
// A sealed arrival can be forgotten once every worker has committed a snapshot taken after the
// sealing, since no older copy of that entity can then remain.
absl::Status SealJournals(Shelves& shelves, HandoverLog log);

}  // namespace tessera::store
