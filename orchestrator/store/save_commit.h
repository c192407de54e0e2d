// The rules of a worker's save: when it is accepted, and what it changes.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "orchestrator/store/transaction.h"
#include "tessera/v1/saves.pb.h"

namespace tessera::store {

// FAILED_PRECONDITION unless the worker is living and the epoch is a lease that it may use.
absl::Status CheckLease(const Ledger& ledger, WorkerId worker, Epoch epoch);

// Whether this very save has been committed before.
bool IsRepeat(const Ledger& ledger, const v1::SaveRequest& save);

// Refuses a save that is malformed, out of sequence, from a fenced worker or under a lease that is
// not its own.
absl::Status CheckSave(const Ledger& ledger, const v1::SaveRequest& save);

// The batches to stage for CommitSave, in order.
std::vector<std::string_view> BatchesOf(const v1::SaveRequest& save);

// For a save that CheckSave accepts.
absl::Status CommitSave(Transaction& transaction, const v1::SaveRequest& save,
                        std::span<const BlobId> staged);

}  // namespace tessera::store
