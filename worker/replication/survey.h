// Finds, after each tick, the entities that are in watched regions and those that no longer are.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "worker/replication/tracks.h"
#include "worker/sim/world.h"

namespace tessera::worker {

// It reads the awake entities of the containers near a watched region. Sleepers on the ground are
// indexed, and looked at only when they stir or their region comes to be watched.
class Survey {
 public:
  Survey(World& world, WatchedRegions& regions, Tracks& tracks);
  ~Survey();

  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  // `added` are the regions that were not watched in the round before.
  void Run(const std::vector<RegionKey>& added);

 private:
  // The carrier that riders are shown on: the nearest that is replicated.
  struct Anchor {
    EntityId id{};
    WatchedRegion* region = nullptr;
    // In the world: where it is, and where clients have it.
    Pose truth;
    Pose shown;
  };

  struct Kind {
    // Null if it is not replicated.
    const internal::ReplicaDeclaration* replica = nullptr;
    double reach = 0;
  };

  void SetActive(bool active);
  bool IsIndexed(const Table& table) const;
  void Reindex(EntityId id);
  void VisitSleepers(const std::vector<RegionKey>& added);
  void VisitContainers();
  void VisitDeparted();
  void VisitMissing(const std::vector<Track*>& seen_before);
  void ShowEvents();

  void VisitContents(Contents& contents);
  void VisitFloor(Floor& floor, const Anchor* anchor);
  // With its riders.
  void Visit(const Resident& resident, const Anchor* anchor);
  // Null if it is not shown.
  Track* Show(const Resident& resident, const Anchor* anchor);
  WatchedRegion* RegionFor(const Resident& resident, const Track* track);
  Fix FixOf(const Resident& resident, const Anchor* anchor, const WatchedRegion& region) const;
  Anchor AnchorOf(const Resident& carrier, const Track& track, const Anchor* below) const;

  World& world_;
  WatchedRegions& regions_;
  Tracks& tracks_;
  std::vector<Kind> kinds_;

  std::uint64_t round_ = 0;
  // In this round, other than sleepers on the ground.
  std::vector<Track*> seen_;
  // Containers in which something was shown in the round before.
  absl::flat_hash_set<ContainerKey> shown_in_;
  std::string record_;

  std::vector<EntityId> stirred_;
  absl::flat_hash_map<EntityId, RegionKey> region_of_sleeper_;
  absl::btree_set<std::pair<RegionKey, EntityId>> sleepers_;
};

}  // namespace tessera::worker
