// Idle containers: how they come to rest and are woken, and the index of the entities in them.
#pragma once

#include <span>
#include <vector>

#include "absl/container/btree_map.h"
#include "orchestrator/store/transaction.h"
#include "tessera/v1/saves.pb.h"

namespace tessera::store {

// Lets a worker's lease rest idle, or ends it if there is nothing to keep. A move that was reserved
// for the container is dropped. The lease must not be one that a transfer has superseded.
//
// A home with no timer is shelved: its image is kept, and its lease ends. The ledger therefore
// does not grow with the number of characters.
absl::Status Retire(Transaction& transaction, const v1::Retirement& retirement);

// Has the container given an owner again, if it is idle.
void Wake(Transaction& transaction, ContainerKey container);

// Makes `ids` the container's rows in the index. Within a write transaction.
absl::Status IndexResting(Database& database, ContainerKey container, std::vector<EntityId> ids);

// The container that each of `ids` last came to rest in, for those that have. Every entity of an
// idle container but a home is found there. Of a container that has since been woken, only its
// owner knows whether the entity is still in it. Within a transaction.
absl::StatusOr<absl::btree_map<EntityId, ContainerKey>> FindResting(Database& database,
                                                                    std::span<const EntityId> ids);

}  // namespace tessera::store
