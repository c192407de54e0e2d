#include "orchestrator/leases/briefing.h"

#include <utility>

namespace tessera::orchestrator {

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
    Watch(worker, ContainerKey{ledger_.FindLease(epoch)->container()});
  }
}

void Briefing::Close(WorkerId worker) {
  const auto closed = listeners_.extract(worker);
  if (!closed) return;
  for (const ContainerKey container : closed.mapped().watching) {
    std::erase(watchers_[container], worker);
  }
}

void Briefing::Watch(WorkerId worker, ContainerKey container) {
  Listener* listener = Find(worker);
  if (listener == nullptr || !listener->watching.insert(container).second) return;
  watchers_[container].push_back(worker);
  listener->routes.insert(container);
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

void Briefing::OnActive(const v1::LeaseRecord& lease) {
  if (active_.insert(Epoch{lease.epoch()}).second) OnRouteChanged(ContainerKey{lease.container()});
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
  return route;
}

void Briefing::Flush() {
  for (const ContainerKey container : std::exchange(changed_routes_, {})) {
    const v1::Route route = RouteOf(container);
    Watch(WorkerId{route.worker()}, container);
    Watch(WorkerId{route.next_worker()}, container);
    for (const WorkerId worker : watchers_[container]) Find(worker)->routes.insert(container);
  }
  for (auto& [worker, listener] : listeners_) {
    if (listener.due || !listener.peers.empty() || !listener.routes.empty()) Send(worker, listener);
  }
}

void Briefing::Send(WorkerId worker, Listener& listener) const {
  v1::AttendResponse message;
  v1::Update& update = *message.mutable_update();
  update.set_whole(std::exchange(listener.whole, false));
  update.set_save_now(std::exchange(listener.save_now, false));
  update.set_duty(listener.duty);
  update.set_fences(ledger_.world().fences());
  update.set_revision(ledger_.world().revision());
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
