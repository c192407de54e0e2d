// Decides, after each tick, which entities to read, and finds those that are no longer in sight.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "worker/replication/entity_reader.h"

namespace tessera::worker {

// It reads the awake entities of the containers near a watched column. Sleepers on the ground are
// indexed, and read only when they stir or their column comes to be watched. While no column is
// watched it does nothing, and has the simulation note nothing for it.
class Survey {
 public:
  Survey(World& world, WatchedColumns& columns, Tracks& tracks)
      : world_(world), columns_(columns), tracks_(tracks) {}
  ~Survey() { SetActive(false); }

  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  // `added` are the columns that were not watched in the round before.
  void Run(const std::vector<ColumnKey>& added);

 private:
  void SetActive(bool active);
  void VisitContainers();
  void VisitDeparted();
  void VisitSleepers(const std::vector<ColumnKey>& added);
  void Reindex(EntityId id);
  // Reads an entity by itself, and hides it if that does not show it.
  void Revisit(EntityId id);
  void ShowAbsences();
  void ShowEvents();

  World& world_;
  WatchedColumns& columns_;
  Tracks& tracks_;
  EntityReader reader_{world_, columns_, tracks_};

  std::uint64_t round_ = 0;
  // Containers in which something was shown in the round before.
  absl::flat_hash_set<ContainerKey> shown_in_;

  // Those that were open when the watching began, until their first visit.
  absl::flat_hash_set<ContainerKey> unindexed_;
  std::vector<EntityId> stirred_;
  absl::flat_hash_map<EntityId, ColumnKey> column_of_sleeper_;
  absl::btree_set<std::pair<ColumnKey, EntityId>> sleepers_;
};

}  // namespace tessera::worker
