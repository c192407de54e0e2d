#include "orchestrator/leases/briefing.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/geometry/keys.h"
#include "common/log.h"

namespace tessera::orchestrator {
namespace {

// Returns what has come or gone.
template <typename Id>
std::vector<Id> Replace(absl::btree_set<Id>& set, const absl::btree_set<Id>& replacement) {
  std::vector<Id> changed;
  std::ranges::set_symmetric_difference(set, replacement, std::back_inserter(changed));
  set = replacement;
  return changed;
}

}  // namespace

Briefing::Listener* Briefing::Find(WorkerId worker) {
  const auto found = listeners_.find(worker);
  return found == listeners_.end() ? nullptr : &found->second;
}

void Briefing::Open(WorkerId worker) {
  Close(worker);
  Listener& listener = listeners_[worker];
  listener.due = true;
  listener.whole = true;
  listener.save_now = ledger_.FindWorker(worker)->last_delivery() != 0;
  for (const auto& [peer, record] : ledger_.workers()) listener.peers.insert(peer);
  for (const Epoch epoch : ledger_.LeasesOf(worker)) {
    Follow(worker, ContainerKey{ledger_.FindLease(epoch)->container()}, /*asked=*/false);
  }
}

void Briefing::Close(WorkerId worker) {
  const auto closed = listeners_.extract(worker);
  if (!closed) return;
  for (const auto& [container, asked] : closed.mapped().watching) RemoveWatcher(worker, container);
}

void Briefing::Watch(WorkerId worker, ContainerKey container) {
  Listener* listener = Find(worker);
  if (listener == nullptr) return;
  if (listener->watching.size() < kMaxWatchesOfWorker || listener->watching.contains(container)) {
    Follow(worker, container, /*asked=*/true);
  } else if (!std::exchange(listener->warned_of_watches, true)) {
    log::Warning("a worker watches too many containers, and will not hear who owns further ones",
                 {{"worker", ledger_.FindWorker(worker)->name()}, {"limit", kMaxWatchesOfWorker}});
  }
}

void Briefing::Follow(WorkerId worker, ContainerKey container, bool asked) {
  Listener* listener = Find(worker);
  if (listener == nullptr) return;
  const auto [watch, is_new] = listener->watching.try_emplace(container, false);
  if (is_new) watchers_[container].push_back(worker);
  const bool newly_asked = asked && !std::exchange(watch->second, true);
  if (is_new || newly_asked) listener->routes.insert(container);
}

void Briefing::Unwatch(WorkerId worker, ContainerKey container) {
  Listener* listener = Find(worker);
  if (listener == nullptr || !listener->watching.contains(container)) return;
  const v1::Route route = RouteOf(container);
  if (route.worker() == Raw(worker) || route.next_worker() == Raw(worker)) {
    listener->watching[container] = false;
    return;
  }
  // The change may be that it has just lost its part in the container.
  if (changed_routes_.contains(container)) listener->routes.insert(container);
  listener->watching.erase(container);
  RemoveWatcher(worker, container);
}

void Briefing::RemoveWatcher(WorkerId worker, ContainerKey container) {
  std::vector<WorkerId>& watchers = watchers_[container];
  std::erase(watchers, worker);
  if (watchers.empty()) watchers_.erase(container);
}

void Briefing::SetDuty(WorkerId worker, v1::Duty duty) {
  if (Listener* listener = Find(worker)) {
    listener->due |= std::exchange(listener->duty, duty) != duty;
  }
}

void Briefing::AskToSave(WorkerId worker) {
  if (Listener* listener = Find(worker)) {
    listener->save_now = true;
    listener->due = true;
  }
}

void Briefing::OnPeerChanged(WorkerId peer) {
  for (auto& [worker, listener] : listeners_) listener.peers.insert(peer);
}

void Briefing::OnLeaseEnded(Epoch epoch) {
  prepared_.erase(epoch);
  active_.erase(epoch);
}

void Briefing::SetRetiring(ContainerKey container, bool retiring) {
  const bool changed =
      retiring ? retiring_.insert(container).second : retiring_.erase(container) > 0;
  if (changed) OnRouteChanged(container);
}

void Briefing::SetAtCapacity(const absl::btree_set<ContainerKey>& containers,
                             const absl::btree_set<WorkerId>& workers) {
  for (const ContainerKey container : Replace(full_containers_, containers)) {
    OnRouteChanged(container);
  }
  for (const WorkerId worker : Replace(full_workers_, workers)) {
    for (const Epoch epoch : ledger_.LeasesOf(worker)) {
      OnRouteChanged(ContainerKey{ledger_.FindLease(epoch)->container()});
    }
  }
}

void Briefing::OnPrepared(const v1::LeaseRecord& lease) {
  const Epoch epoch{lease.epoch()};
  if (lease.stage() != v1::LEASE_STAGE_GRANTED || active_.contains(epoch)) return;
  if (prepared_.insert(epoch).second) OnRouteChanged(ContainerKey{lease.container()});
}

bool Briefing::OnActive(const v1::LeaseRecord& lease) {
  if (!active_.insert(Epoch{lease.epoch()}).second) return false;
  prepared_.erase(Epoch{lease.epoch()});
  OnRouteChanged(ContainerKey{lease.container()});
  return true;
}

bool Briefing::IsActive(const v1::LeaseRecord& lease) const {
  return active_.contains(Epoch{lease.epoch()}) && ledger_.IsLiving(WorkerId{lease.worker()});
}

v1::Route Briefing::RouteOf(ContainerKey container) const {
  v1::Route route;
  route.set_container(Raw(container));
  const auto [lease, reservation, former] = ledger_.TenureOf(container);
  if (lease != nullptr && ledger_.IsLiving(WorkerId{lease->worker()})) {
    route.set_worker(lease->worker());
    route.set_epoch(lease->epoch());
    route.set_active(IsActive(*lease));
    route.set_prepared(prepared_.contains(Epoch{lease->epoch()}));
    route.set_retire(retiring_.contains(container));
  }
  if (reservation != nullptr && ledger_.IsLiving(WorkerId{reservation->worker()}) &&
      ledger_.IsLiving(WorkerId{reservation->from_worker()})) {
    // The old owner may have let go already. It passes on what is sent to it.
    route.set_worker(reservation->from_worker());
    route.set_active(route.active() || lease == nullptr);
    route.set_next_worker(reservation->worker());
    route.set_next_epoch(reservation->epoch());
    route.set_transfer(reservation->stage() == v1::LEASE_STAGE_TRANSFERRING);
  }
  route.set_at_capacity(full_containers_.contains(container));
  route.set_worker_at_capacity(full_workers_.contains(WorkerId{route.worker()}));
  return route;
}

void Briefing::Announce(ContainerKey container) {
  const v1::Route route = RouteOf(container);
  Follow(WorkerId{route.worker()}, container, /*asked=*/false);
  Follow(WorkerId{route.next_worker()}, container, /*asked=*/false);
  const auto watchers = watchers_.find(container);
  if (watchers == watchers_.end()) return;
  const bool gone =
      TypeOf(container) != ContainerType::kAuthored && ledger_.TenureOf(container).vacant();
  for (const WorkerId worker : std::vector(watchers->second)) {
    Listener& listener = *Find(worker);
    listener.routes.insert(container);
    if (gone && !listener.watching[container]) Unwatch(worker, container);
  }
}

void Briefing::Flush() {
  for (const ContainerKey container : std::exchange(changed_routes_, {})) Announce(container);
  for (auto& [worker, listener] : listeners_) {
    if (listener.due || !listener.peers.empty() || !listener.routes.empty() || !edits_.empty()) {
      Send(worker, listener);
    }
  }
  edits_.clear();
}

void Briefing::Send(WorkerId worker, Listener& listener) const {
  v1::AttendResponse message;
  v1::Update& update = *message.mutable_update();
  update.set_whole(std::exchange(listener.whole, false));
  update.set_save_now(std::exchange(listener.save_now, false));
  update.set_duty(listener.duty);
  update.set_fences(ledger_.world().fences());
  update.set_revision(ledger_.world().revision());
  if (update.whole()) {
    for (const auto& [name, edit] : ledger_.containers()) *update.add_containers() = edit;
    for (const auto& [whole, edit] : ledger_.cuts()) *update.add_containers() = edit;
  } else {
    update.mutable_containers()->Add(edits_.begin(), edits_.end());
  }
  for (const WorkerId id : std::exchange(listener.peers, {})) {
    if (!ledger_.IsLiving(id)) {
      update.add_fenced_peers(Raw(id));
    } else if (id != worker) {
      v1::Peer& peer = *update.add_peers();
      peer.set_worker(Raw(id));
      peer.set_seam_address(ledger_.FindWorker(id)->seam_address());
    }
  }
  for (const ContainerKey container : std::exchange(listener.routes, {})) {
    *update.add_routes() = RouteOf(container);
  }
  listener.due = false;
  roster_.Send(worker, message);
}

}  // namespace tessera::orchestrator
