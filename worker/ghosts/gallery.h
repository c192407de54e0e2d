// All the ghosts that a worker has, and which copy of each entity is the one that is shown.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "worker/ghosts/frame.h"

namespace tessera::worker {

struct Ghost {
  // Of two copies with as many hops, the earlier in this list is shown.
  enum class Role : std::uint8_t { kMoving, kStill, kFarewell };

  // `kind` is its kind in this build of the game, or nothing if this build cannot read it.
  Ghost(const Sighting& original, std::optional<std::size_t> kind, Role role, WorkerId worker);
  Ghost(const Ghost&) = delete;
  Ghost& operator=(const Ghost&) = delete;

  const std::vector<std::byte> state;
  // One that moves has its position and state in its troop, and not here.
  Sighting sighting;
  const bool readable;
  const Role role;
  // The worker that has the entity, as far as this copy knows.
  const WorkerId worker;
  bool shown = false;
};

class Gallery {
 public:
  explicit Gallery(Directory& directory) : directory_(directory) {}

  // A ghost stays where it is in memory from the one to the other. Both ignore one that cannot be
  // read, and Remove one that is not here.
  void Add(Ghost& ghost);
  void Remove(Ghost& ghost);
  // Both wait on memory, so it pays to announce many before the first.
  void ExpectAdd(EntityId id) const {
    copies_.prefetch(id);
    directory_.entries.prefetch(id);
  }
  void ExpectRemove(EntityId id) const { copies_.prefetch(id); }

  // The copy that is shown, even if a resident hides it, or null.
  const Ghost* Find(EntityId id) const;

  // Calls `visit(const Ghost&)` for each that is shown and not hidden, in no fixed order.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const auto& [id, copies] : copies_) {
      if (!IsHidden(id)) visit(*copies.front());
    }
  }

  // As each tick begins, before Sight takes note of Directory::stirred.
  void NoteResidents();
  // After that. If false, the entity's only copy is seen. It is quick, and seldom true.
  bool MayBeUnseen(EntityId id) const { return contested_hashes_[HashOf(id)]; }
  bool IsSeen(const Ghost& ghost) const { return ghost.shown && !IsHidden(ghost.sighting.id); }

  std::size_t size() const { return copies_.size(); }

 private:
  static constexpr int kHashBits = 15;

  static std::size_t HashOf(EntityId id) {
    return Raw(id) * 0x9e3779b97f4a7c15 >> (64 - kHashBits);
  }
  bool IsHidden(EntityId id) const { return directory_.entries.contains(id); }
  void SetShown(Ghost& ghost, bool shown);

  Directory& directory_;
  // The one that is shown comes first.
  absl::flat_hash_map<EntityId, absl::InlinedVector<Ghost*, 2>> copies_;
  // Includes every entity that has several copies, or a copy and a resident.
  absl::flat_hash_set<EntityId> contested_;
  std::bitset<std::size_t{1} << kHashBits> contested_hashes_;
};

}  // namespace tessera::worker
