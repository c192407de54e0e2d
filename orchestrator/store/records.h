// Reads and writes the rows that hold the ledger and the world's specification.
#pragma once

#include "common/geometry/geometry.h"
#include "orchestrator/store/sql/database.h"
#include "tessera/v1/ledger.pb.h"
#include "tessera/v1/world.pb.h"

namespace tessera::store {

// All within a transaction.

// The whole ledger, with its leases in ascending order of epoch.
absl::StatusOr<v1::LedgerChange> ReadLedger(Database& database);
// Empty if there is no such lease.
absl::StatusOr<v1::LeaseRecord> ReadLease(Database& database, Epoch epoch);
absl::Status WriteLedger(Database& database, const v1::LedgerChange& change);

// Empty in a new store.
absl::StatusOr<v1::WorldSpec> ReadSpec(Database& database);
absl::Status WriteSpec(Database& database, const v1::WorldSpec& spec);

// That of the stored `spec`, with its runtime containers and cuts.
absl::StatusOr<Geometry> ReadGeometry(Database& database, const v1::WorldSpec& spec);

}  // namespace tessera::store
