// Moves the saved entities into the containers of a changed geometry.
#pragma once

#include "common/geometry/geometry.h"
#include "orchestrator/store/transaction.h"

namespace tessera::store {

// Every lease must rest. An entity goes to the home of its position in its scope, and a rider goes
// with its carrier. A container whose place has not changed is read only if others' entities join
// it. INVALID_ARGUMENT if entities are saved in a scope that `after` lacks, or if an image that has
// to be read is damaged.
absl::Status RehomeAll(Transaction& transaction, const Geometry& before, const Geometry& after);

}  // namespace tessera::store
