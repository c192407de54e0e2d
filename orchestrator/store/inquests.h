// Finds the entities that do not answer their mail, or proves that they are gone for good.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "orchestrator/store/transaction.h"
#include "tessera/v1/saves.pb.h"

namespace tessera::store {

// An inquest is carried by saves and their responses, one at a time:
//
// 1. Every worker is asked to watch for the entities, and says that it does.
// 2. The store looks through what no worker can see: deliveries, and images that are not open.
// 3. Every worker commits a snapshot from after that.
//
// At the moment of step 2, an entity that exists is either in the store's hands or in sight of a
// worker. One that nobody has seen is therefore gone, and its deletion is committed. Nothing here
// is durable, since workers ask again for as long as they need to know.
class Inquests {
 public:
  // More are left for their workers to ask about again.
  static constexpr std::size_t kMaxEntities = 16'384;
  // While more containers than this wait to be opened, an inquest waits too.
  static constexpr std::size_t kMaxImages = 256;

  // In the transaction that commits the save. Wakes the idle containers that hold its missing
  // entities, which the answer names. If the transaction then fails, replace this object.
  absl::Status OnSave(Transaction& transaction, const v1::SaveRequest& save);
  void Answer(const v1::SaveRequest& save, v1::SaveResponse& response) const;

 private:
  struct Inquest {
    std::uint64_t number = 0;
    // It starts again if a worker comes or goes.
    std::uint64_t turnover = 0;
    bool closing = false;
    absl::btree_set<EntityId> unseen;
    // The workers that have done their part in this step, and the leases that they have open.
    absl::flat_hash_map<WorkerId, absl::btree_set<Epoch>> witnesses;
  };

  void Begin(const Ledger& ledger);
  absl::Status Hear(Transaction& transaction, Inquest& inquest, const v1::SaveRequest& save);
  // Step 2, unless it has to wait.
  static absl::Status SearchStore(Transaction& transaction, Inquest& inquest);
  void Enqueue(const absl::btree_set<EntityId>& ids);

  absl::btree_set<EntityId> queued_;
  std::optional<Inquest> current_;
  // The last to end, and what it found to be gone.
  std::uint64_t concluded_ = 0;
  absl::btree_set<EntityId> vanished_;
  // Whose save was the latest, and where its missing entities last came to rest.
  WorkerId asker_ = kNoWorker;
  absl::btree_map<EntityId, ContainerKey> resting_;
};

}  // namespace tessera::store
