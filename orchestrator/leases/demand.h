// Which containers, besides the authored ones, have an owner or need one.
#pragma once

#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "common/geometry/geometry.h"
#include "orchestrator/store/ledger.h"

namespace tessera::orchestrator {

// The containers that come and go together with this one: an instance's, or else itself alone.
std::vector<ContainerKey> CompanyOf(const Geometry& geometry, ContainerKey container);

// Its work follows what changes, and never the number of idle containers.
class Demand {
 public:
  Demand(const store::Ledger& ledger, const Geometry& geometry)
      : ledger_(ledger), geometry_(geometry) {}

  // Ignored for a container that is not on demand, and past kMaxWantsOfWorker: a worker holds
  // back the rest until it has room.
  void Want(WorkerId worker, ContainerKey container, bool here);
  // Returns whether the worker had wanted it.
  bool Unwant(WorkerId worker, ContainerKey container);
  // Ends all of a worker's wants, and returns them.
  std::vector<ContainerKey> Forget(WorkerId worker);

  // After its leases have changed, or it has been made or removed.
  void Reconsider(ContainerKey container);
  // Its entities have no owner, though they did not go idle: as after a seed, a crash or a restart.
  void OnStranded(ContainerKey container);
  void OnActive(ContainerKey container) { stranded_.erase(container); }
  // Idle containers whose sleepers are due by this tick need an owner.
  void RingAlarms(Tick tick);

  // These count the wants of the container's whole company.
  bool IsWanted(ContainerKey container) const { return !WantersOf(container).empty(); }
  // Those that want it `here` come first.
  struct Wanter {
    WorkerId worker;
    bool here;
  };
  std::vector<Wanter> WantersOf(ContainerKey container) const;

  const absl::btree_set<ContainerKey>& live() const { return live_; }
  // Those of the live that have not been simulated since they were stranded.
  const absl::btree_set<ContainerKey>& stranded() const { return stranded_; }
  // Those of the live that are on demand and wait for an owner, but were not stranded.
  const absl::btree_set<ContainerKey>& summoned() const { return summoned_; }
  std::size_t wants() const { return wants_.size(); }

 private:
  void ReconsiderCompany(ContainerKey container);
  void SetAlarm(ContainerKey container, Tick tick);

  const store::Ledger& ledger_;
  const Geometry& geometry_;
  // The value is Want.here. An instance's boxes have consecutive keys, and so lie side by side.
  absl::btree_map<std::pair<ContainerKey, WorkerId>, bool> wants_;
  absl::flat_hash_map<WorkerId, absl::btree_set<ContainerKey>> wants_by_worker_;
  absl::btree_set<ContainerKey> live_;
  absl::btree_set<ContainerKey> stranded_;
  absl::btree_set<ContainerKey> summoned_;
  // The alarms that have yet to ring.
  absl::btree_set<std::pair<Tick, ContainerKey>> alarms_;
  absl::flat_hash_map<ContainerKey, Tick> alarm_ticks_;
  Tick rung_through_{};
};

}  // namespace tessera::orchestrator
