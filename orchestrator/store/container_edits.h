// Makes and removes runtime containers in the store.
#pragma once

#include <span>

#include "orchestrator/store/transaction.h"

namespace tessera::store {

// Edits that the geometry refuses are skipped, with one log line for them all. The lease of a
// removed container stays until its owner has emptied it.
absl::Status EditContainers(Transaction& transaction,
                            std::span<const v1::ContainerEdit* const> edits);

// Ends an operator's pin on the container with this id, if it has one.
void Unpin(const std::string& id, Transaction& transaction);

// The stored geometry, which the caller keeps in step with what it records.
absl::StatusOr<Geometry*> GeometryOf(Transaction& transaction);

// Gives a geometry the ledger's runtime containers and cuts, but for those that it refuses.
void AddRuntimeContainers(const Ledger& ledger, Geometry& geometry);

}  // namespace tessera::store
