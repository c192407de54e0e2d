// Takes back what fenced workers held, so that each saved entity is in the world exactly once.
#pragma once

#include "orchestrator/store/transaction.h"

namespace tessera::store {

// Needs Ledger::ReadyToRecover: every entity that a fenced worker passed to a living one is then
// in a saved journal, and no more can follow.
//
// The fenced workers' containers come to rest, less the entities that live on elsewhere. Entities
// that were on their way to or from a fenced worker join their destination's image if it rests,
// which wakes an idle one, and are left as a delivery for its owner if not. The fenced workers
// leave the ledger.
absl::Status RecoverFencedWorkers(Transaction& transaction);

}  // namespace tessera::store
