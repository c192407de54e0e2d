// Splits and merges containers in the store. No entity moves here: the workers hand them over.
#pragma once

#include "orchestrator/store/commands.h"
#include "orchestrator/store/transaction.h"

namespace tessera::store {

// Returns a grant for each new part. Does nothing if the geometry refuses the cuts.
absl::StatusOr<std::vector<command::Grant>> Split(Transaction& transaction,
                                                  const command::Split& split);

// The lease of a former part stays until its owner has emptied it.
absl::Status Merge(Transaction& transaction, ContainerKey part);

// Forgets those of the whole's former parts that have no lease.
absl::Status ForgetParts(Transaction& transaction, ContainerKey whole);

}  // namespace tessera::store
