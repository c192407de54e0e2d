// Reads and writes the rows that hold the ledger and the world's specification.
#pragma once

#include "orchestrator/store/sql/database.h"
#include "tessera/v1/ledger.pb.h"
#include "tessera/v1/world.pb.h"

namespace tessera::store {

// All within a transaction.

// The whole ledger, with its leases in ascending order of epoch.
absl::StatusOr<v1::LedgerChange> ReadLedger(Database& database);
absl::Status WriteLedger(Database& database, const v1::LedgerChange& change);

// Empty in a new store.
absl::StatusOr<v1::WorldSpec> ReadSpec(Database& database);
absl::Status WriteSpec(Database& database, const v1::WorldSpec& spec);

}  // namespace tessera::store
