// One write to the store, which keeps note of the records that it changes.
#pragma once

#include <optional>

#include "absl/container/btree_set.h"
#include "common/geometry/geometry.h"
#include "common/time.h"
#include "orchestrator/store/ledger.h"
#include "orchestrator/store/shelves.h"

namespace tessera::store {

// Edits reach the ledger at once, so the ledger must be read again if the write then fails.
class Transaction {
 public:
  Transaction(Database& database, Shelves& shelves, Ledger& ledger,
              std::optional<Geometry>& geometry, WallTime now)
      : database_(database), shelves_(shelves), ledger_(ledger), geometry_(geometry), now_(now) {}

  Database& database() { return database_; }
  Shelves& shelves() { return shelves_; }
  const Ledger& ledger() const { return ledger_; }
  // The stored geometry with its runtime containers, from when an edit first needs it.
  std::optional<Geometry>& cached_geometry() { return geometry_; }
  WallTime now() const { return now_; }

  v1::WorldRecord& EditWorld();
  void Put(const v1::WorkerRecord& worker);
  void Put(const v1::LeaseRecord& lease);
  void Remove(WorkerId worker);
  // Removes a lease and its image.
  absl::Status Remove(Epoch epoch);
  // An edit that the geometry has accepted.
  void Record(const v1::ContainerEdit& edit);
  void NoteNewGeometry() { geometry_changed_ = true; }

  // A record with the next epoch, for the caller to Put.
  v1::LeaseRecord NewLease(ContainerKey container, WorkerId worker, v1::LeaseStage stage);
  // Puts one for a container that has no other. That of a home takes over its shelved image.
  absl::Status PutFirst(const v1::LeaseRecord& lease);
  // The same for a new resting lease, whose image ends with the serialised batch in `image`.
  absl::Status Rest(ContainerKey container, BlobId image, std::uint64_t entities);
  // Takes a granted lease from its worker, and lets it rest with its image.
  void Vacate(v1::LeaseRecord lease);
  // The same, for one that its worker could not open.
  void Decline(Epoch epoch);
  std::uint64_t NewIdBlock();
  void Fence(WorkerId worker);

  // What has changed, under a new revision if anything has.
  v1::LedgerChange Finish();

 private:
  void NoteOwnership(ContainerKey container);

  Database& database_;
  Shelves& shelves_;
  Ledger& ledger_;
  std::optional<Geometry>& geometry_;
  WallTime now_;
  bool geometry_changed_ = false;
  bool world_changed_ = false;
  absl::btree_set<WorkerId> changed_workers_;
  absl::btree_set<Epoch> changed_leases_;
  std::vector<v1::ContainerEdit> edits_;
  std::vector<std::uint64_t> declined_;
  // Of the on-demand containers whose leases have changed. The map shows those that have an owner.
  absl::flat_hash_map<ContainerKey, bool> was_vacant_;
};

}  // namespace tessera::store
