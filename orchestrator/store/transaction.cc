#include "orchestrator/store/transaction.h"

#include <algorithm>

#include "common/status.h"

namespace tessera::store {

v1::WorldRecord& Transaction::EditWorld() {
  world_changed_ = true;
  return ledger_.mutable_world();
}

void Transaction::Put(const v1::WorkerRecord& worker) {
  changed_workers_.insert(WorkerId{worker.id()});
  ledger_.Put(worker);
}

void Transaction::NoteOwnership(ContainerKey container) {
  if (!IsOnDemand(container) || IsHome(container)) return;
  was_vacant_.try_emplace(container, ledger_.TenureOf(container).vacant());
}

void Transaction::Put(const v1::LeaseRecord& lease) {
  NoteOwnership(ContainerKey{lease.container()});
  changed_leases_.insert(Epoch{lease.epoch()});
  ledger_.Put(lease);
}

void Transaction::Remove(WorkerId worker) {
  changed_workers_.insert(worker);
  ledger_.Remove(worker);
}

absl::Status Transaction::Remove(Epoch epoch) {
  if (const v1::LeaseRecord* lease = ledger_.FindLease(epoch)) {
    NoteOwnership(ContainerKey{lease->container()});
  }
  changed_leases_.insert(epoch);
  ledger_.Remove(epoch);
  return shelves_.Clear(Shelf::Image(epoch));
}

void Transaction::Record(const v1::ContainerEdit& edit) {
  edits_.push_back(edit);
  ledger_.Edit(edit);
  NoteNewGeometry();
}

v1::LeaseRecord Transaction::NewLease(ContainerKey container, WorkerId worker,
                                      v1::LeaseStage stage) {
  v1::WorldRecord& world = EditWorld();
  world.set_last_epoch(world.last_epoch() + 1);
  v1::LeaseRecord lease;
  lease.set_epoch(world.last_epoch());
  lease.set_container(Raw(container));
  lease.set_worker(Raw(worker));
  lease.set_stage(stage);
  return lease;
}

absl::Status Transaction::PutFirst(const v1::LeaseRecord& lease) {
  Put(lease);
  const ContainerKey container{lease.container()};
  if (!IsHome(container)) return absl::OkStatus();
  return shelves_.Relabel(Shelf::Home(container), Shelf::Image(Epoch{lease.epoch()}));
}

absl::Status Transaction::Rest(ContainerKey container, BlobId image, std::uint64_t entities) {
  v1::LeaseRecord lease = NewLease(container, kNoWorker, v1::LEASE_STAGE_RESTING);
  lease.set_entities(entities);
  TESSERA_RETURN_IF_ERROR(PutFirst(lease));
  return shelves_.File(image, Shelf::Image(Epoch{lease.epoch()}));
}

void Transaction::Vacate(v1::LeaseRecord lease) {
  lease.clear_worker();
  lease.set_stage(v1::LEASE_STAGE_RESTING);
  Put(lease);
}

void Transaction::Decline(Epoch epoch) {
  const v1::LeaseRecord& lease = *ledger_.FindLease(epoch);
  declined_.push_back(lease.container());
  Vacate(lease);
}

std::uint64_t Transaction::NewIdBlock() {
  v1::WorldRecord& world = EditWorld();
  world.set_last_id_block(world.last_id_block() + 1);
  return world.last_id_block();
}

void Transaction::Fence(WorkerId worker) {
  v1::WorkerRecord record = *ledger_.FindWorker(worker);
  record.set_fenced(true);
  Put(record);
  v1::WorldRecord& world = EditWorld();
  world.set_fences(world.fences() + 1);
}

v1::LedgerChange Transaction::Finish() {
  geometry_changed_ |= std::ranges::any_of(was_vacant_, [&](const auto& entry) {
    return ledger_.TenureOf(entry.first).vacant() != entry.second;
  });
  if (geometry_changed_) EditWorld().set_geometry_version(ledger_.world().geometry_version() + 1);

  v1::LedgerChange change;
  if (!world_changed_ && changed_workers_.empty() && changed_leases_.empty()) return change;
  EditWorld().set_revision(ledger_.world().revision() + 1);
  *change.mutable_world() = ledger_.world();
  change.mutable_containers()->Add(edits_.begin(), edits_.end());
  change.mutable_declined()->Add(declined_.begin(), declined_.end());
  for (const WorkerId worker : changed_workers_) {
    if (const v1::WorkerRecord* record = ledger_.FindWorker(worker)) {
      *change.add_workers() = *record;
    } else {
      change.add_removed_workers(Raw(worker));
    }
  }
  for (const Epoch epoch : changed_leases_) {
    if (const v1::LeaseRecord* record = ledger_.FindLease(epoch)) {
      *change.add_leases() = *record;
    } else {
      change.add_removed_leases(Raw(epoch));
    }
  }
  return change;
}

}  // namespace tessera::store
