// Finds any of a worker's entities by id.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/ids.h"

namespace tessera::worker {

class Table;

// The tables keep it up to date.
struct Directory {
  struct Entry {
    Table* table = nullptr;
    std::uint32_t row = 0;
  };

  absl::flat_hash_map<EntityId, Entry> entries;
  // How many of them have been despawned.
  std::size_t ended = 0;
  // The weight of their mailboxes.
  std::size_t mail_bytes = 0;
  // Entities with traits that have come from a peer or the store, until somebody takes note.
  std::vector<EntityId> newcomers;
  // Entities that have come, gone or changed table, and sleepers that have been edited, until Sight
  // takes note.
  std::vector<EntityId> stirred;
  // If there is one, what Sight takes of those is added to it.
  std::vector<EntityId>* stirred_copy = nullptr;

  std::vector<EntityId> TakeStirred() {
    if (stirred_copy != nullptr) {
      stirred_copy->insert(stirred_copy->end(), stirred.begin(), stirred.end());
    }
    return std::exchange(stirred, {});
  }
};

}  // namespace tessera::worker
