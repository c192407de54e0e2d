#include "worker/ghosts/mirror.h"

#include <cmath>
#include <utility>

#include "common/log.h"

namespace tessera::worker {
namespace {

bool MayChangeBorders(const v1::Update& update) {
  return update.whole() || !update.peers().empty() || !update.fenced_peers().empty() ||
         !update.routes().empty() || !update.containers().empty();
}

}  // namespace

Mirror::Mirror(WorkerId self, World& world, Routes& routes, Links& links, Farewells& farewells,
               std::uint64_t heartbeat_ticks)
    : frontier_(self, world, routes, links, heartbeat_ticks),
      send_offs_(frontier_, lookouts_, farewells) {}

void Mirror::OnUpdate(const v1::Update& update) {
  if (MayChangeBorders(update)) refresh_at_ = Tick{};
  std::erase_if(frontier_.peers,
                [&](const auto& peer) { return !frontier_.links.HasPeer(peer.first); });
  if (!frontier_.links.HasPeers()) {
    frontier_.borders.Clear();
    rims_.Forget();
    stills_.Clear();
    return;
  }
  for (const v1::Route& route : update.routes()) {
    if (route.worker() != Raw(frontier_.self) && route.next_worker() != Raw(frontier_.self))
      continue;
    frontier_.borders.WatchAround(ContainerKey{route.container()});
  }
}

void Mirror::BeginTick() {
  if (!frontier_.links.HasPeers()) return rims_.Forget();
  const World& world = frontier_.world;
  if (world.tick >= refresh_at_) {
    refresh_at_ = Tick{Raw(world.tick) + static_cast<std::uint64_t>(std::ceil(world.tick_hz))};
    changed_borders_ = frontier_.borders.Refresh(world.residents);
    rims_.Forget();
  }
  rims_.BeginTick();
}

void Mirror::Send(std::span<const GhostColumns> ghosts, std::span<const v1::Route> transfers,
                  Surroundings& surroundings, Instant now) {
  const std::vector<EntityId> stirred = frontier_.world.sight.TakeStirredSleepers();
  const Links& links = frontier_.links;
  if (!links.HasPeers()) return;
  frontier_.now = now;
  for (auto& [worker, peer] : frontier_.peers) peer.clear = links.IsClear(worker, now);
  frontier_.heirs.clear();
  for (const v1::Route& route : transfers) {
    const WorkerId heir{route.next_worker()};
    if (links.IsClear(heir, now)) frontier_.heirs[ContainerKey{route.container()}] = heir;
  }

  if (const auto changed = std::exchange(changed_borders_, {})) stills_.OnRefresh(*changed);
  for (const EntityId id : stirred) stills_.OnStirred(id);
  OfferMoving(ghosts);
  send_offs_.Send(surroundings);
  for (auto& [worker, peer] : frontier_.peers) {
    if (peer.clear) Compose(worker, peer.outlet);
  }
}

void Mirror::OfferMoving(std::span<const GhostColumns> ghosts) {
  lookouts_.Clear();
  rims_.Offer(lookouts_);
  for (const auto& [key, contents] : frontier_.world.residents.departed())
    lookouts_.AddDecks(contents, nullptr);
  lookouts_.AddDecks(ghosts);
  lookouts_.Index();
  lookouts_.Offer();
}

void Mirror::Compose(WorkerId worker, Outlet& outlet) {
  const std::uint64_t updates = outlet.updates();
  const bool had_overflowed = outlet.has_overflowed();
  const std::string_view frame = outlet.Compose(
      frontier_.world.tick, [&](EntityId id) { return stills_.FindFor(worker, id); });
  if (frame.empty()) return;
  frontier_.links.Outgoing(worker).set_ghosts(frame.data(), frame.size());
  counts_.updates += outlet.updates() - updates;
  counts_.bytes += frame.size();
  if (outlet.has_overflowed() && !had_overflowed) {
    log::Warning("too many entities are near a seam, and the other side will not see them all",
                 {{"peer", Raw(worker)}});
  }
}

BytesByContainer Mirror::TakeBytes() {
  BytesByContainer bytes;
  for (auto& [worker, peer] : frontier_.peers) peer.outlet.TakeBytes(bytes);
  return bytes;
}

}  // namespace tessera::worker
