// The durable record of workers, leases and runtime containers, held in memory.
#pragma once

#include <string>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "common/ids.h"
#include "tessera/v1/ledger.pb.h"

namespace tessera::store {

inline bool IsReservation(const v1::LeaseRecord& lease) {
  return lease.stage() == v1::LEASE_STAGE_PREPARING ||
         lease.stage() == v1::LEASE_STAGE_TRANSFERRING;
}

// Such a record is not kept.
inline bool IsBlank(const v1::Cuts& cuts) {
  return cuts.cuts().empty() && cuts.former_parts().empty();
}

// The edit that removes a whole's record.
v1::ContainerEdit BlankCutsOf(ContainerKey whole);

// The records of one container.
struct Tenure {
  // Its lease, granted or resting.
  const v1::LeaseRecord* lease = nullptr;
  // The lease that a move has reserved.
  const v1::LeaseRecord* reservation = nullptr;
  // The lease before a transfer, until its holder's next save lets go of it.
  const v1::LeaseRecord* former = nullptr;

  bool vacant() const {
    return reservation == nullptr && (lease == nullptr || lease->worker() == 0);
  }
  // Unless it is vacant: the lease, or the reservation once the old owner has let go.
  const v1::LeaseRecord& current() const { return lease != nullptr ? *lease : *reservation; }
  bool moving() const { return reservation != nullptr || former != nullptr; }
};

// The store keeps one and the orchestrator's core another, in step through LedgerChanges.
// Pointers into it last until the next change.
class Ledger {
 public:
  const v1::WorldRecord& world() const { return world_; }
  const absl::btree_map<WorkerId, v1::WorkerRecord>& workers() const { return workers_; }
  const absl::node_hash_map<Epoch, v1::LeaseRecord>& leases() const { return leases_; }
  // Not those of characters' homes, of which there is one for everybody who has ever played.
  std::size_t idle_leases() const { return idle_leases_; }
  // The resting leases that are not idle.
  const absl::btree_set<Epoch>& unplaced_leases() const { return unplaced_leases_; }
  // The runtime containers by name, each as the edit that makes it.
  const absl::btree_map<std::string, v1::ContainerEdit>& containers() const { return containers_; }
  // The same for the cuts of each whole.
  const absl::btree_map<ContainerKey, v1::ContainerEdit>& cuts() const { return cuts_; }

  const v1::WorkerRecord* FindWorker(WorkerId worker) const;
  const v1::WorkerRecord* FindLiving(const std::string& name) const;
  const v1::LeaseRecord* FindLease(Epoch epoch) const;
  // The leases that name a worker, as their holder or as the one that they are reserved from.
  const absl::btree_set<Epoch>& LeasesOf(WorkerId worker) const;
  Tenure TenureOf(ContainerKey container) const;

  // On record and not fenced.
  bool IsLiving(WorkerId worker) const;
  bool HasFinished(WorkerId worker) const;
  // Some worker is fenced, and every living one has saved since it learnt that.
  bool ReadyToRecover() const;

  void Apply(const v1::LedgerChange& change);

  v1::WorldRecord& mutable_world() { return world_; }
  // The records are not the ledger's own.
  void Put(const v1::WorkerRecord& worker);
  void Put(const v1::LeaseRecord& lease);
  void Remove(WorkerId worker);
  void Remove(Epoch epoch);
  void Edit(const v1::ContainerEdit& edit);

 private:
  v1::WorldRecord world_;
  absl::btree_map<WorkerId, v1::WorkerRecord> workers_;
  absl::flat_hash_map<std::string, WorkerId> living_by_name_;
  absl::node_hash_map<Epoch, v1::LeaseRecord> leases_;
  absl::flat_hash_map<WorkerId, absl::btree_set<Epoch>> leases_by_worker_;
  // In ascending order.
  absl::flat_hash_map<ContainerKey, absl::InlinedVector<Epoch, 2>> epochs_;
  std::size_t idle_leases_ = 0;
  absl::btree_set<Epoch> unplaced_leases_;
  absl::btree_map<std::string, v1::ContainerEdit> containers_;
  absl::btree_map<ContainerKey, v1::ContainerEdit> cuts_;
};

}  // namespace tessera::store
