// The portals whose holders are on this worker: what state each is in, and what it waits for.
#pragma once

#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/geometry/geometry.h"
#include "tessera/place.h"
#include "worker/sim/host.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

// Only what the game asked for is saved. The state follows from where the far side is, so it is
// right again by itself after any move or crash.
class Portals {
 public:
  struct Link {
    PortalStatus status{PortalState::kPreparing};
    // The containers that must share the holder's worker.
    std::vector<ContainerKey> far;
    bool passable = false;
    // One of them belongs to another worker.
    bool split = false;
  };

  Portals(const Residents& residents, const Geometry& geometry)
      : residents_(residents), geometry_(geometry) {}

  bool Open(const Resident& holder, const PortalOptions& options);
  void Close(const Resident& holder);
  void OnArrived(const Resident& resident);

  // At the start of each tick. `warming` has the holders of those that wait for a client.
  void Review(Surroundings& surroundings, const absl::flat_hash_set<EntityId>& warming);

  // Null if the entity holds none.
  const Link* Find(EntityId holder) const;
  // By holder.
  const absl::btree_map<EntityId, Link>& links() const { return links_; }

 private:
  // Returns whether it is still there.
  bool Review(EntityId holder, Link& link, Surroundings& surroundings) const;
  std::vector<ContainerKey> FarSideOf(const v1::Place& place) const;
  PortalWait WaitOf(ContainerKey near, const Link& link, Surroundings& surroundings) const;

  const Residents& residents_;
  const Geometry& geometry_;
  absl::btree_map<EntityId, Link> links_;
};

}  // namespace tessera::worker
