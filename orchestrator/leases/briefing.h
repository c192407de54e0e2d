// Keeps each attached worker told of its duty, its peers, the runtime containers and the routes
// that concern it.
#pragma once

#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "orchestrator/leases/roster.h"

namespace tessera::orchestrator {

// Changes gather until Flush, which sends each worker one Update. A worker hears of the containers
// that it owns or is about to, and of those that it asks to watch. It goes on hearing of one that
// it has had, until it unwatches it or, unless it is authored, the container has no owner.
class Briefing {
 public:
  // Further watches are ignored, with a warning.
  static constexpr std::size_t kMaxWatchesOfWorker = 2'000'000;

  Briefing(const store::Ledger& ledger, const Roster& roster) : ledger_(ledger), roster_(roster) {}

  // For a new stream: its next Update is whole.
  void Open(WorkerId worker);
  void Close(WorkerId worker);

  void Watch(WorkerId worker, ContainerKey container);
  void Unwatch(WorkerId worker, ContainerKey container);
  void SetDuty(WorkerId worker, v1::Duty duty);
  void AskToSave(WorkerId worker);

  void OnPeerChanged(WorkerId peer);
  void OnRouteChanged(ContainerKey container) { changed_routes_.insert(container); }
  void OnContainerEdited(const v1::ContainerEdit& edit) { edits_.push_back(edit); }
  // The lease has ended, or come to rest.
  void OnLeaseEnded(Epoch epoch);
  void SetRetiring(ContainerKey container, bool retiring);
  // Replaces the containers and the workers that are at capacity.
  void SetAtCapacity(const absl::btree_set<ContainerKey>& containers,
                     const absl::btree_set<WorkerId>& workers);
  // The lease's holder says that it has loaded the container's content.
  void OnPrepared(const v1::LeaseRecord& lease);
  // The lease's holder says that it is simulating the container. Returns whether that is news.
  bool OnActive(const v1::LeaseRecord& lease);
  bool IsActive(const v1::LeaseRecord& lease) const;

  void Flush();

  std::size_t watched_containers() const { return watchers_.size(); }

 private:
  struct Listener {
    v1::Duty duty = v1::DUTY_UNSPECIFIED;
    // With whether it asked to.
    absl::flat_hash_map<ContainerKey, bool> watching;
    bool warned_of_watches = false;
    // What its next Update must cover.
    bool due = false;
    bool whole = false;
    bool save_now = false;
    absl::btree_set<WorkerId> peers;
    absl::btree_set<ContainerKey> routes;
  };

  Listener* Find(WorkerId worker);
  void Follow(WorkerId worker, ContainerKey container, bool asked);
  void RemoveWatcher(WorkerId worker, ContainerKey container);
  void Announce(ContainerKey container);
  v1::Route RouteOf(ContainerKey container) const;
  void Send(WorkerId worker, Listener& listener) const;

  const store::Ledger& ledger_;
  const Roster& roster_;
  absl::btree_map<WorkerId, Listener> listeners_;
  absl::flat_hash_map<ContainerKey, std::vector<WorkerId>> watchers_;
  absl::flat_hash_set<ContainerKey> changed_routes_;
  std::vector<v1::ContainerEdit> edits_;
  absl::flat_hash_set<ContainerKey> retiring_;
  absl::btree_set<ContainerKey> full_containers_;
  absl::btree_set<WorkerId> full_workers_;
  absl::flat_hash_set<Epoch> prepared_;
  absl::flat_hash_set<Epoch> active_;
};

}  // namespace tessera::orchestrator
