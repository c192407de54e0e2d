// One container's chain of saved batches: a whole one, then deltas.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "worker/sim/contents.h"

namespace tessera::worker {

// What a save must write for one container.
struct ContainerChanges {
  bool whole = false;
  std::string batch;                 // A serialised v1::Batch.
  std::size_t entities_written = 0;  // Those that are new or changed.
  // Those of them that are characters with sessions, which leaves out the save after a logout.
  std::size_t players_written = 0;
  // The characters that the chain did not hold with these hops.
  std::vector<std::pair<EntityId, Hops>> new_characters;
};

class SaveHistory {
 public:
  // Replays a chain into empty contents, so that later snapshots continue it.
  absl::Status Restore(std::span<const std::string> saved, Contents& contents);

  // The chain's next batch, if anything has changed. `age_seconds` is the time for which the
  // container has been simulated, by which the kinds saved less often fall due.
  std::optional<ContainerChanges> Snapshot(Contents& contents, double age_seconds, bool everything);

 private:
  struct Delta;

  static Delta TakeDelta(Contents& contents, double age_seconds, bool everything);
  bool PrefersWhole(const Delta& delta) const;
  void NoteCharacters(const Delta& delta, ContainerChanges& changes);

  bool has_whole_ = false;
  // The chain holds entities in a form that the game has since changed.
  bool outdated_ = false;
  // Of all deltas since the whole batch.
  std::size_t delta_bytes_ = 0;
  // Those that have been given as new, and are still in the chain.
  absl::flat_hash_map<EntityId, Hops> characters_;
};

}  // namespace tessera::worker
