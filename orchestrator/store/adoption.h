// Makes a world file the stored world's own, the first time or after it has changed.
#pragma once

#include <string>

#include "orchestrator/store/transaction.h"
#include "tessera/v1/world.pb.h"

namespace tessera::store {

// Equal for specifications that workers would treat alike.
std::string DigestOf(const v1::WorldSpec& spec);

// Needs a ledger with no workers, in which every lease rests. If the geometry has changed, each
// saved entity goes to its home in the new one. INVALID_ARGUMENT if that would lose any.
absl::Status AdoptSpec(Transaction& transaction, const v1::WorldSpec& spec);

}  // namespace tessera::store
