#include "orchestrator/leases/mesh.h"

#include <algorithm>

#include "absl/container/btree_set.h"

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
  return whole;
}

std::vector<ContainerKey> Mesh::DeclinedIn(const v1::LedgerChange& change) const {
  // A whole ledger may also show a fence and its recovery at once.
  std::vector<ContainerKey> declined;
  for (const v1::LeaseRecord& lease : change.leases()) {
    const v1::LeaseRecord* before = ledger_.FindLease(Epoch{lease.epoch()});
    if (lease.stage() == v1::LEASE_STAGE_RESTING && before != nullptr &&
        ledger_.IsLiving(WorkerId{before->worker()}) &&
        std::ranges::count(change.removed_workers(), before->worker()) == 0) {
      declined.push_back(ContainerKey{lease.container()});
    }
  }
  return declined;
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
  for (const std::uint64_t epoch : change.removed_leases()) {
    if (const v1::LeaseRecord* lease = ledger_.FindLease(Epoch{epoch})) {
      briefing_.OnRouteChanged(ContainerKey{lease->container()});
    }
  }

  News news{.placement_changed = !change.leases().empty() || !change.removed_leases().empty(),
            .declined = DeclinedIn(change)};

  ledger_.Apply(change);

  for (const auto& [id, record] : before) NoteWorker(id, record, now, news);
  for (const v1::LeaseRecord& lease : change.leases()) {
    briefing_.OnRouteChanged(ContainerKey{lease.container()});
    moves_.OnLeaseChanged(Epoch{lease.epoch()}, now);
  }
  for (const std::uint64_t epoch : change.removed_leases()) {
    briefing_.OnLeaseEnded(Epoch{epoch});
    moves_.OnLeaseChanged(Epoch{epoch}, now);
  }
  return news;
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
