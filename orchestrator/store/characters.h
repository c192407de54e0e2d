// Finds one saved character by its id, through an index of the shelf that has its newest copy.
#pragma once

#include <string>

#include "common/entity_block.h"
#include "orchestrator/store/shelves.h"
#include "tessera/v1/traits.pb.h"

namespace tessera::store {

struct SavedCharacter {
  EntityId id{};
  std::string kind;
  // As `save export` names it. The character's home, while it is offline.
  std::string container;
  // Empty for the public world.
  std::string scope;
  // In the world's frame. While it is offline, these two say where it left.
  Vec3 position;
  Hops hops = 0;
  // Its name and record. It is online if this has a session.
  v1::Character character;
};

// The copy that the world would have if every worker died now, whether or not its mesh is running.
// It reads one container's image and the recent handovers, in a transaction of its own. NOT_FOUND
// if no such character has been saved.
absl::StatusOr<SavedCharacter> FindSavedCharacter(Database& database, EntityId id);

// Within a write transaction, for a copy that has been put on a shelf. One with fewer hops than the
// index has is stale, and changes nothing.
absl::Status IndexCharacter(Database& database, EntityId id, Hops hops, Shelf shelf);
absl::Status IndexCharacters(Database& database, const v1::Batch& batch, Shelf shelf);

}  // namespace tessera::store
