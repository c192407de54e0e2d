// The cohesion groups that have members on this worker.
#pragma once

#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "tessera/entities.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

inline GroupId GroupOf(const Resident& resident) { return GroupId{resident.traits().group()}; }

class Groups {
 public:
  explicit Groups(const Residents& residents) : residents_(residents) {}

  void Join(const Resident& resident, GroupId group);
  void OnArrived(const Resident& resident);

  // Both in ascending order. A group that is listed may turn out to have no members left.
  std::vector<GroupId> List() const;
  std::vector<Resident> MembersOf(GroupId group);

 private:
  const Residents& residents_;
  // With the entities that have left since MembersOf last looked.
  absl::btree_map<GroupId, absl::btree_set<EntityId>> members_;
};

}  // namespace tessera::worker
