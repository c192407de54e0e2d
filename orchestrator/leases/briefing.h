// Keeps each attached worker told of its duty, its peers and the routes that concern it.
#pragma once

#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "orchestrator/leases/roster.h"

namespace tessera::orchestrator {

// Changes gather until Flush, which sends each worker one Update. A worker hears of the containers
// that it owns or is about to, and of those that it asks to watch.
class Briefing {
 public:
  Briefing(const store::Ledger& ledger, const Roster& roster) : ledger_(ledger), roster_(roster) {}

  // For a new stream: its next Update is whole.
  void Open(WorkerId worker);
  void Close(WorkerId worker);

  void Watch(WorkerId worker, ContainerKey container);
  void SetDuty(WorkerId worker, v1::Duty duty);
  void AskToSave(WorkerId worker);

  void OnPeerChanged(WorkerId peer);
  void OnRouteChanged(ContainerKey container) { changed_routes_.insert(container); }
  void OnLeaseEnded(Epoch epoch) { active_.erase(epoch); }
  // The lease's holder says that it is simulating the container.
  void OnActive(const v1::LeaseRecord& lease);
  bool IsActive(const v1::LeaseRecord& lease) const;

  void Flush();

 private:
  struct Listener {
    v1::Duty duty = v1::DUTY_UNSPECIFIED;
    absl::flat_hash_set<ContainerKey> watching;
    // What its next Update must cover.
    bool due = false;
    bool whole = false;
    bool save_now = false;
    absl::btree_set<WorkerId> peers;
    absl::btree_set<ContainerKey> routes;
  };

  Listener* Find(WorkerId worker);
  v1::Route RouteOf(ContainerKey container) const;
  void Send(WorkerId worker, Listener& listener) const;

  const store::Ledger& ledger_;
  const Roster& roster_;
  absl::btree_map<WorkerId, Listener> listeners_;
  absl::flat_hash_map<ContainerKey, std::vector<WorkerId>> watchers_;
  absl::flat_hash_set<ContainerKey> changed_routes_;
  absl::flat_hash_set<Epoch> active_;
};

}  // namespace tessera::orchestrator
