// All the ghosts that a worker has, and which copy of each entity is the one that is shown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "worker/ghosts/frame.h"

namespace tessera::worker {

struct Ghost {
  // Of two copies with as many hops, the earlier in this list is shown.
  enum class Role : std::uint8_t { kMoving, kStill, kFarewell };

  // Its kind is a number of the sender's.
  Replica replica;
  // The same kind in this build of the game, or nothing if this build cannot read it.
  std::optional<std::size_t> kind;
  Role role = Role::kMoving;
  // The worker that has the entity, as far as this copy knows.
  WorkerId worker = kNoWorker;
  bool shown = false;

  // For one that can be read.
  Sighting sighting() const {
    Sighting local = replica.sighting();
    local.kind = kind.value_or(0);
    return local;
  }
};

class Gallery {
 public:
  explicit Gallery(Directory& directory) : directory_(directory) {}

  // A ghost stays where it is in memory from the one to the other. Both ignore one that cannot be
  // read, and Remove one that is not here.
  void Add(Ghost& ghost);
  void Remove(Ghost& ghost);

  // The copy that is shown, even if a resident hides it, or null.
  const Ghost* Find(EntityId id) const;

  // Calls `visit(const Ghost&)` for each that is shown and not hidden, in no fixed order.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const auto& [id, copies] : copies_) {
      if (!IsHidden(id)) visit(*copies.front());
    }
  }
  bool IsHidden(EntityId id) const { return directory_.entries.contains(id); }
  std::size_t size() const { return copies_.size(); }

 private:
  void SetShown(Ghost& ghost, bool shown);

  Directory& directory_;
  // The one that is shown comes first.
  absl::flat_hash_map<EntityId, absl::InlinedVector<Ghost*, 2>> copies_;
};

}  // namespace tessera::worker
