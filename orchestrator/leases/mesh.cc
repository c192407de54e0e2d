#include "orchestrator/leases/mesh.h"

#include <algorithm>

#include "absl/container/btree_set.h"
#include "common/geometry/keys.h"

namespace tessera::orchestrator {

v1::LedgerChange Mesh::AsDelta(v1::LedgerChange whole) const {
  absl::btree_set<std::uint64_t> workers;
  absl::btree_set<std::uint64_t> leases;
  for (const auto& [id, worker] : ledger_.workers()) workers.insert(Raw(id));
  for (const auto& [epoch, lease] : ledger_.leases()) leases.insert(Raw(epoch));
  for (const v1::WorkerRecord& worker : whole.workers()) workers.erase(worker.id());
  for (const v1::LeaseRecord& lease : whole.leases()) leases.erase(lease.epoch());
  whole.set_whole(false);
  whole.mutable_removed_workers()->Add(workers.begin(), workers.end());
  whole.mutable_removed_leases()->Add(leases.begin(), leases.end());
  ReduceToEdits(whole);
  return whole;
}

// The removals come first, so that the geometry never passes its limits on the way.
void Mesh::ReduceToEdits(v1::LedgerChange& whole) const {
  absl::btree_map<std::string, v1::ContainerEdit> added;
  absl::btree_map<ContainerKey, v1::ContainerEdit> cuts;
  for (const v1::ContainerEdit& edit : whole.containers()) {
    (edit.has_cuts() ? cuts[ContainerKey{edit.cuts().whole()}] : added[edit.box().id()]) = edit;
  }
  whole.clear_containers();
  for (const auto& [name, known] : ledger_.containers()) {
    const auto stored = added.find(name);
    if (stored != added.end() && stored->second.SerializeAsString() == known.SerializeAsString()) {
      added.erase(stored);
      continue;
    }
    v1::ContainerEdit& removal = *whole.add_containers();
    removal.mutable_box()->set_id(name);
    removal.set_remove(true);
  }
  for (auto& [name, edit] : added) *whole.add_containers() = std::move(edit);
  for (const auto& [key, known] : ledger_.cuts()) {
    if (!cuts.contains(key)) *whole.add_containers() = store::BlankCutsOf(key);
  }
  for (auto& [key, edit] : cuts) *whole.add_containers() = std::move(edit);
}

Mesh::News Mesh::NewsOfLeases(const v1::LedgerChange& change) const {
  News news;
  for (const std::uint64_t epoch : change.removed_leases()) {
    if (const v1::LeaseRecord* lease = ledger_.FindLease(Epoch{epoch})) {
      news.changed.push_back(ContainerKey{lease->container()});
    }
  }
  for (const v1::LeaseRecord& lease : change.leases()) {
    const ContainerKey container{lease.container()};
    news.changed.push_back(container);
    if (lease.stage() != v1::LEASE_STAGE_RESTING || lease.idle()) continue;
    const v1::LeaseRecord* before = ledger_.FindLease(Epoch{lease.epoch()});
    if (before == nullptr || !before->idle()) news.stranded.push_back(container);
  }
  for (const std::uint64_t key : change.declined()) news.declined.push_back(ContainerKey{key});
  // The ordinary coming and going of on-demand containers needs no new plan.
  news.placement_changed = !news.stranded.empty() || !std::ranges::all_of(news.changed, IsOnDemand);
  return news;
}

Mesh::News Mesh::Apply(const v1::LedgerChange& change, Instant now) {
  if (change.whole()) return Apply(AsDelta(change), now);

  absl::btree_map<WorkerId, std::optional<v1::WorkerRecord>> before;
  const auto remember = [&](WorkerId id) {
    const v1::WorkerRecord* record = ledger_.FindWorker(id);
    before[id] = record == nullptr ? std::nullopt : std::optional(*record);
  };
  for (const v1::WorkerRecord& worker : change.workers()) remember(WorkerId{worker.id()});
  for (const std::uint64_t id : change.removed_workers()) remember(WorkerId{id});

  News news = NewsOfLeases(change);
  news.edits.assign(change.containers().begin(), change.containers().end());
  news.placement_changed |= !news.edits.empty();

  ledger_.Apply(change);

  for (const auto& [id, record] : before) NoteWorker(id, record, now, news);
  for (const v1::ContainerEdit& edit : news.edits) briefing_.OnContainerEdited(edit);
  for (const ContainerKey container : news.changed) briefing_.OnRouteChanged(container);
  for (const v1::LeaseRecord& lease : change.leases()) {
    if (lease.stage() == v1::LEASE_STAGE_RESTING) briefing_.OnLeaseEnded(Epoch{lease.epoch()});
    moves_.OnLeaseChanged(Epoch{lease.epoch()}, now);
  }
  for (const std::uint64_t epoch : change.removed_leases()) {
    briefing_.OnLeaseEnded(Epoch{epoch});
    moves_.OnLeaseChanged(Epoch{epoch}, now);
  }
  for (const ContainerKey container : news.changed) NoteTenure(container);
  return news;
}

bool Mesh::OnActive(const v1::LeaseRecord& lease) {
  if (!briefing_.OnActive(lease)) return false;
  NoteTenure(ContainerKey{lease.container()});
  return true;
}

void Mesh::NoteTenure(ContainerKey container) {
  const store::Tenure tenure = ledger_.TenureOf(container);
  if (tenure.vacant()) {
    moves_.Forget(container);
    return tenancy_.Set(container, kNoWorker, /*is_loading=*/false);
  }
  const v1::LeaseRecord& lease = tenure.current();
  tenancy_.Set(container, WorkerId{lease.worker()}, !briefing_.IsActive(lease));
}

void Mesh::NoteWorker(WorkerId id, const std::optional<v1::WorkerRecord>& before, Instant now,
                      News& news) {
  const bool was_living = before && !before->fenced();
  if (!ledger_.IsLiving(id)) {
    if (was_living) NoteDeparture(*before, news);
    // Workers that never knew it must still learn that the count of fences has risen.
    if (was_living || !before) briefing_.OnPeerChanged(id);
    return;
  }
  const v1::WorkerRecord& worker = *ledger_.FindWorker(id);
  if (!was_living) {
    liveness_.Add(id, now);
    briefing_.OnPeerChanged(id);
    return;
  }
  if (worker.save_sequence() != before->save_sequence()) liveness_.OnSaved(id, now);
  if (worker.last_delivery() != before->last_delivery()) briefing_.AskToSave(id);
  news.placement_changed |= worker.draining() != before->draining();
}

void Mesh::NoteDeparture(const v1::WorkerRecord& worker, News& news) {
  const WorkerId id{worker.id()};
  roster_.Detach(id);
  liveness_.Remove(id);
  briefing_.Close(id);
  exits_.Forget(id);
  for (const Epoch epoch : ledger_.LeasesOf(id)) {
    briefing_.OnRouteChanged(ContainerKey{ledger_.FindLease(epoch)->container()});
  }
  news.departed.push_back(worker);
  news.placement_changed = true;
}

const std::string& Mesh::NameOf(WorkerId worker) const {
  const v1::WorkerRecord* record = ledger_.FindWorker(worker);
  return (record == nullptr ? v1::WorkerRecord::default_instance() : *record).name();
}

}  // namespace tessera::orchestrator
