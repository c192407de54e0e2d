// Moves entities from one leased container to another, on foot or by teleport.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "common/geometry/geometry.h"
#include "worker/sim/groups.h"
#include "worker/sim/host.h"

namespace tessera::worker {

// Those bound for other workers end up in Residents::departed. One whose new container cannot take
// it yet stays where it is, and ticks.
class Crossings {
 public:
  // From one container to another.
  using Seam = std::pair<ContainerKey, ContainerKey>;

  Crossings(Residents& residents, const Geometry& geometry, Groups& groups)
      : residents_(residents), geometry_(geometry), groups_(groups) {}

  void Teleport(const Resident& resident, v1::Place to);
  void OnArrived(const Resident& resident);

  // Just after a container's tick, while its positions are in the cache.
  void FindLeavers(OpenContainer& container);
  // An entity has come to the ground since then.
  void Consider(EntityId id) { candidates_.push_back(id); }
  // Once every container has run.
  void Run(Surroundings& surroundings);
  // The containers in which that has left entities waiting to cross.
  const absl::btree_set<ContainerKey>& with_waiters() const { return with_waiters_; }

  // Before a container changes owner: whoever has a fellow in a neighbouring container here joins
  // it, so that a group stays whole while its containers move one by one.
  void LeaveGroupsBehind(ContainerKey container);

  // How many have walked over each seam since the last call.
  absl::flat_hash_map<Seam, std::uint64_t> TakeTraffic() { return std::exchange(traffic_, {}); }

 private:
  struct Waiting {
    EntityId id;
    ContainerKey home;
    WorkerId taker;
  };

  // Returns whether it is over.
  bool TryTeleport(EntityId id, Surroundings& surroundings);
  void TryToLeave(const Resident& resident, Surroundings& surroundings);
  // `leavers` are in order of id.
  void CrossTogether(GroupId group, std::span<const Waiting> leavers);
  void Cross(const Resident& resident, ContainerKey home);
  void Stay(const Resident& resident);

  Residents& residents_;
  const Geometry& geometry_;
  Groups& groups_;
  absl::btree_set<EntityId> teleporting_;
  std::vector<EntityId> candidates_;
  absl::btree_set<ContainerKey> with_waiters_;
  // The members who are bound for other workers in this tick.
  absl::btree_map<GroupId, std::vector<Waiting>> waiting_;
  absl::flat_hash_map<Seam, std::uint64_t> traffic_;
  std::vector<Leaver> leavers_;  // Kept for its memory.
};

}  // namespace tessera::worker
