#include "orchestrator/store/ledger.h"

#include <algorithm>

#include "common/geometry/keys.h"

namespace tessera::store {
namespace {

bool IsIdlePlace(const v1::LeaseRecord& lease) {
  return lease.idle() && !IsHome(ContainerKey{lease.container()});
}

}  // namespace

v1::ContainerEdit BlankCutsOf(ContainerKey whole) {
  v1::ContainerEdit edit;
  edit.mutable_cuts()->set_whole(Raw(whole));
  return edit;
}

const v1::WorkerRecord* Ledger::FindWorker(WorkerId worker) const {
  const auto found = workers_.find(worker);
  return found == workers_.end() ? nullptr : &found->second;
}

const v1::WorkerRecord* Ledger::FindLiving(const std::string& name) const {
  const auto found = living_by_name_.find(name);
  return found == living_by_name_.end() ? nullptr : FindWorker(found->second);
}

const v1::LeaseRecord* Ledger::FindLease(Epoch epoch) const {
  const auto found = leases_.find(epoch);
  return found == leases_.end() ? nullptr : &found->second;
}

const absl::btree_set<Epoch>& Ledger::LeasesOf(WorkerId worker) const {
  static const absl::btree_set<Epoch> none;
  const auto found = leases_by_worker_.find(worker);
  return found == leases_by_worker_.end() ? none : found->second;
}

Tenure Ledger::TenureOf(ContainerKey container) const {
  Tenure tenure;
  const auto found = epochs_.find(container);
  if (found == epochs_.end()) return tenure;
  for (const Epoch epoch : found->second) {
    const v1::LeaseRecord* record = FindLease(epoch);
    if (IsReservation(*record)) {
      tenure.reservation = record;
    } else {
      tenure.former = tenure.lease;
      tenure.lease = record;
    }
  }
  return tenure;
}

bool Ledger::IsLiving(WorkerId worker) const {
  const v1::WorkerRecord* record = FindWorker(worker);
  return record != nullptr && !record->fenced();
}

bool Ledger::HasFinished(WorkerId worker) const {
  return std::ranges::count(world_.finished_workers(), Raw(worker)) > 0;
}

bool Ledger::ReadyToRecover() const {
  bool any_fenced = false;
  for (const auto& [id, worker] : workers_) {
    any_fenced |= worker.fenced();
    if (!worker.fenced() && worker.fences_saved() < world_.fences()) return false;
  }
  return any_fenced;
}

void Ledger::Apply(const v1::LedgerChange& change) {
  if (change.whole()) *this = Ledger();
  if (change.has_world()) world_ = change.world();
  for (const v1::WorkerRecord& worker : change.workers()) Put(worker);
  for (const v1::LeaseRecord& lease : change.leases()) Put(lease);
  for (const std::uint64_t worker : change.removed_workers()) Remove(WorkerId{worker});
  for (const std::uint64_t epoch : change.removed_leases()) Remove(Epoch{epoch});
  for (const v1::ContainerEdit& edit : change.containers()) Edit(edit);
}

void Ledger::Edit(const v1::ContainerEdit& edit) {
  if (edit.has_cuts()) {
    const ContainerKey whole{edit.cuts().whole()};
    cuts_.erase(whole);
    if (!IsBlank(edit.cuts())) cuts_[whole] = edit;
  } else if (edit.remove()) {
    containers_.erase(edit.box().id());
  } else {
    containers_[edit.box().id()] = edit;
  }
}

void Ledger::Put(const v1::WorkerRecord& worker) {
  const WorkerId id{worker.id()};
  Remove(id);
  workers_[id] = worker;
  if (!worker.fenced()) living_by_name_[worker.name()] = id;
}

void Ledger::Remove(WorkerId worker) {
  const auto removed = workers_.extract(worker);
  if (!removed) return;
  const auto named = living_by_name_.find(removed.mapped().name());
  if (named != living_by_name_.end() && named->second == worker) living_by_name_.erase(named);
}

void Ledger::Put(const v1::LeaseRecord& lease) {
  const Epoch epoch{lease.epoch()};
  Remove(epoch);
  leases_[epoch] = lease;
  if (IsIdlePlace(lease)) ++idle_leases_;
  if (lease.worker() == 0 && !lease.idle()) unplaced_leases_.insert(epoch);
  for (const std::uint64_t worker : {lease.worker(), lease.from_worker()}) {
    if (worker != 0) leases_by_worker_[WorkerId{worker}].insert(epoch);
  }
  auto& epochs = epochs_[ContainerKey{lease.container()}];
  epochs.insert(std::ranges::upper_bound(epochs, epoch), epoch);
}

void Ledger::Remove(Epoch epoch) {
  const auto found = leases_.find(epoch);
  if (found == leases_.end()) return;
  if (IsIdlePlace(found->second)) --idle_leases_;
  unplaced_leases_.erase(epoch);
  const ContainerKey container{found->second.container()};
  auto& epochs = epochs_[container];
  epochs.erase(std::ranges::find(epochs, epoch));
  if (epochs.empty()) epochs_.erase(container);
  for (const std::uint64_t worker : {found->second.worker(), found->second.from_worker()}) {
    const auto named = leases_by_worker_.find(WorkerId{worker});
    if (named == leases_by_worker_.end()) continue;
    named->second.erase(epoch);
    if (named->second.empty()) leases_by_worker_.erase(named);
  }
  leases_.erase(found);
}

}  // namespace tessera::store
