#include "worker/ghosts/mirror.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/log.h"
#include "tessera/v1/world.pb.h"

namespace tessera::worker {
namespace {

using Sides = Borders::Sides;

// How far from its carrier a rider can see, and the band again for the carrier's next step: other
// workers know of it only as it was a tick ago.
double LookoutRadiusOf(const Deck& deck, const v1::GeometrySpec& spec) {
  return Length(deck.center) + Length(deck.size) / 2 + 2 * spec.handover_hysteresis() +
         2 * spec.ghost_band_margin();
}

std::vector<double> RangesOf(const World& world) {
  std::vector<double> ranges;
  const v1::GeometrySpec& spec = world.geometry.spec();
  for (const internal::KindDeclaration& kind : world.game.kinds) {
    const double range = spec.ghost_band_margin() + kind.extent;
    ranges.push_back(kind.deck ? std::max(range, LookoutRadiusOf(*kind.deck, spec)) : range);
  }
  return ranges;
}

double WidestRangeOf(const World& world) {
  double range = 0;
  for (const double of_kind : RangesOf(world)) range = std::max(range, of_kind);
  double deck_reach = 0;
  for (const internal::KindDeclaration& kind : world.game.kinds) {
    if (!kind.deck) continue;
    deck_reach = std::max(deck_reach, LookoutRadiusOf(*kind.deck, world.geometry.spec()));
  }
  return range + deck_reach;
}

bool IsMirrored(const Table& table) {
  if (table.empty() || !IsInSight(table)) return false;
  const internal::KindDeclaration& kind = *table.layout().kind;
  return *kind.findable || kind.deck || (kind.wakes_sleepers && table.is_awake());
}

}  // namespace

Mirror::Mirror(WorkerId self, World& world, Routes& routes, Links& links, Farewells& farewells,
               std::uint64_t heartbeat_ticks)
    : self_(self),
      world_(world),
      links_(links),
      farewells_(farewells),
      heartbeat_ticks_(heartbeat_ticks),
      ranges_(RangesOf(world)),
      widest_range_(WidestRangeOf(world)),
      borders_(self, world.geometry, routes, links, widest_range_) {}

void Mirror::OnUpdate(const v1::Update& update) {
  refresh_at_ = Tick{};
  std::erase_if(peers_, [&](const auto& peer) { return !links_.HasPeer(peer.first); });
  if (!links_.HasPeers()) {
    borders_.Clear();
    stills_.clear();
    return;
  }
  for (const v1::Route& route : update.routes()) {
    if (route.worker() != Raw(self_) && route.next_worker() != Raw(self_)) continue;
    borders_.WatchAround(ContainerKey{route.container()});
  }
}

void Mirror::OnHandedOver(WorkerId from, Tick tick) { receipts_[from] = tick; }

Mirror::Peer& Mirror::PeerOf(WorkerId worker) {
  if (const auto found = peers_.find(worker); found != peers_.end()) return found->second;
  Peer peer{Outlet(world_.game.kinds, heartbeat_ticks_), links_.IsClear(worker, now_)};
  return peers_.emplace(worker, std::move(peer)).first->second;
}

void Mirror::Send(std::span<const Sighting> ghosts, std::span<const v1::Route> transfers,
                  Surroundings& surroundings, Instant now) {
  const std::vector<EntityId> stirred = world_.sight.TakeStirredSleepers();
  if (!links_.HasPeers()) return;
  now_ = now;
  for (auto& [worker, peer] : peers_) peer.clear = links_.IsClear(worker, now);
  if (world_.tick >= refresh_at_) Refresh();
  for (const EntityId id : stirred) ReconsiderStill(id, /*stirred=*/true);

  heirs_.clear();
  for (const v1::Route& route : transfers) {
    const WorkerId heir{route.next_worker()};
    if (links_.IsClear(heir, now)) heirs_[ContainerKey{route.container()}] = heir;
  }
  lookouts_.clear();
  OfferResidents();
  for (const auto& [key, contents] : world_.residents.departed()) AddLookouts(contents);
  for (const Sighting& ghost : ghosts) {
    const std::optional<Deck>& deck = world_.game.kinds[ghost.kind].deck;
    if (deck && !ghost.riding) AddLookout(ghost.container, ghost.position, *deck);
  }
  for (const Lookout& lookout : lookouts_) OfferNear(lookout);

  for (const auto& [key, heir] : heirs_)
    SeeOffContainer(*world_.residents.FindContainer(key), heir);
  for (const auto& [key, contents] : world_.residents.departed()) {
    SeeOffDeparted(contents, surroundings.TakerOf(key));
  }
  AddReceipts();
  for (auto& [worker, peer] : peers_) {
    if (peer.clear) Compose(worker, peer.outlet);
  }
}

// Whoever is near enough to have had a farewell may be waiting for one.
void Mirror::AddReceipts() {
  for (const auto& [from, tick] : std::exchange(receipts_, {})) {
    if (!links_.HasPeer(from)) continue;
    PeerOf(from).outlet.AddReceipt(from, tick);
    for (const WorkerId worker : borders_.acquaintances()) {
      PeerOf(worker).outlet.AddReceipt(from, tick);
    }
  }
}

Audience Mirror::AudienceOf(const Border& border, const Sighting& sighting, Sides sides) {
  const double range = ranges_[sighting.kind];
  Audience audience;
  if (!borders_.FindAudience(border, sighting.position, range, sides, audience)) {
    Include(borders_.Search(sighting.container, sighting.position, range), audience);
  }
  return audience;
}

void Mirror::Offer(const Sighting& sighting, const Audience& audience) {
  for (const WorkerId worker : audience) {
    if (worker == self_) continue;
    Peer& peer = PeerOf(worker);
    if (peer.clear) peer.outlet.Offer(sighting);
  }
}

void Mirror::Refresh() {
  refresh_at_ = Tick{Raw(world_.tick) + static_cast<std::uint64_t>(std::ceil(world_.tick_hz))};
  const std::vector<ContainerKey> changed = borders_.Refresh(world_.residents);
  std::vector<EntityId> in_doubt;
  for (const auto& [id, still] : stills_) {
    if (still.searched || std::ranges::binary_search(changed, still.container)) {
      in_doubt.push_back(id);
    }
  }
  for (const ContainerKey key : changed) {
    const Border& border = borders_.Of(key);
    for (const auto& table : world_.residents.FindContainer(key)->contents.ground().tables()) {
      if (!IsMirrored(*table) || !LiesStill(*table)) continue;
      for (const std::uint32_t row : RowsNear(border, *table, Sides::kForeign)) {
        in_doubt.push_back(table->ids()[row]);
      }
    }
  }
  for (const EntityId id : in_doubt) ReconsiderStill(id, /*stirred=*/false);
}

std::span<const std::uint32_t> Mirror::RowsNear(const Border& border, const Table& table,
                                                Sides sides) {
  rows_.clear();
  borders_.HinterlandOf(border, ranges_[table.key().slot], sides).FindOutside(table, rows_);
  return rows_;
}

void Mirror::ReconsiderStill(EntityId id, bool stirred) {
  Still still;
  const std::optional<Resident> resident = world_.residents.Find(id);
  if (resident && IsMirrored(*resident->table) && LiesStill(*resident->table)) {
    const double range = ranges_[resident->table->key().slot];
    still.container = resident->container();
    still.searched = !borders_.FindAudience(borders_.Of(still.container), resident->position(),
                                            range, Sides::kForeign, still.audience);
    if (still.searched)
      still.audience = borders_.Search(still.container, resident->position(), range);
    Exclude(self_, still.audience);
  }
  const auto old = stills_.extract(id);
  const Audience old_audience = old ? old.mapped().audience : Audience();
  for (const WorkerId worker : old_audience) {
    if (links_.HasPeer(worker) && !Includes(still.audience, worker)) {
      PeerOf(worker).outlet.RemoveStill(id);
    }
  }
  for (const WorkerId worker : still.audience) {
    if (stirred || !Includes(old_audience, worker)) PeerOf(worker).outlet.UpdateStill(id);
  }
  if (still.searched || !still.audience.empty()) stills_.emplace(id, std::move(still));
}

void Mirror::OfferResidents() {
  for (const auto& [key, container] : world_.residents.containers()) {
    const Border& border = borders_.Of(key);
    const bool has_waiters = std::exchange(container->has_waiters, false);
    if (border.quiet && !has_waiters) continue;
    AddLookouts(container->contents);
    if (heirs_.contains(key)) continue;
    container->contents.ForEachTable([&](const Table& table) {
      if (!IsMirrored(table) || LiesStill(table)) return;
      for (const std::uint32_t row : RowsNear(border, table, Sides::kForeign)) {
        const Sighting sighting = SightingOf(table, row);
        Offer(sighting, AudienceOf(border, sighting, Sides::kForeign));
      }
    });
  }
}

void Mirror::AddLookout(ContainerKey container, const Vec3& center, const Deck& deck) {
  if (!IsFinite(center)) return;
  const v1::GeometrySpec& spec = world_.geometry.spec();
  Audience audience = borders_.Search(container, center, spec.ghost_band_margin());
  Include(borders_.WorkersOf(container), audience);
  lookouts_.push_back({ScopeOf(container), center, LookoutRadiusOf(deck, spec), audience});
}

void Mirror::AddLookouts(const Contents& contents) {
  for (const auto& [key, floor] : contents.carried()) {
    if (floor.carriage.deck == nullptr || floor.carriage.depth != 1 || key.room != 0) continue;
    AddLookout(contents.container(), floor.frame.position, *floor.carriage.deck);
  }
}

bool Mirror::Sees(const Lookout& lookout, const Vec3& position, std::size_t kind) const {
  const double radius = lookout.radius + world_.game.kinds[kind].extent;
  return LengthSquared(position - lookout.center) <= radius * radius;
}

// What lies still goes as if it moved, since the lookout does.
void Mirror::OfferNear(const Lookout& lookout) {
  if (std::ranges::count(lookout.audience, self_) == std::ssize(lookout.audience)) return;
  const auto offer = [&](const Table& table) {
    if (!IsMirrored(table) || LiesStill(table)) return;
    for (std::size_t row = 0; row < table.size(); ++row) {
      if (!Sees(lookout, table.floor().ToWorld(table.positions()[row]), table.key().slot)) continue;
      Offer(SightingOf(table, row), lookout.audience);
    }
  };
  std::vector<ContainerKey> near;
  world_.geometry.FindNear(lookout.center, lookout.center, lookout.radius + widest_range_, near,
                           lookout.scope);
  for (const ContainerKey key : near) {
    const OpenContainer* container = world_.residents.FindContainer(key);
    if (container != nullptr && !heirs_.contains(key)) container->contents.ForEachTable(offer);
  }
  for (std::size_t kind = 0; kind < ranges_.size(); ++kind) {
    const double radius = lookout.radius + world_.game.kinds[kind].extent;
    for (const EntityId id :
         world_.sight.FindStillNear(lookout.scope, kind, lookout.center, radius)) {
      const std::optional<Resident> sleeper = world_.residents.Find(id);
      if (sleeper) Offer(SightingOf(*sleeper->table, sleeper->row), lookout.audience);
    }
  }
}

void Mirror::IncludeLookouts(const Sighting& sighting, Audience& audience) const {
  for (const Lookout& lookout : lookouts_) {
    if (lookout.scope != ScopeOf(sighting.container)) continue;
    if (Sees(lookout, sighting.position, sighting.kind)) Include(lookout.audience, audience);
  }
}

void Mirror::SeeOffContainer(const OpenContainer& container, WorkerId heir) {
  const Border& border = borders_.Of(container.key);
  container.contents.ForEachTable([&](const Table& table) {
    if (!IsMirrored(table)) return;
    const auto see_off = [&](std::size_t row) {
      const Sighting sighting = SightingOf(table, row);
      Audience audience = AudienceOf(border, sighting, Sides::kAll);
      IncludeLookouts(sighting, audience);
      Exclude(heir, audience);
      BidFarewell(sighting, audience, heir);
    };
    if (lookouts_.empty()) {
      std::ranges::for_each(RowsNear(border, table, Sides::kAll), see_off);
    } else {
      for (std::size_t row = 0; row < table.size(); ++row) see_off(row);
    }
  });
}

void Mirror::SeeOffDeparted(const Contents& contents, WorkerId heir) {
  if (!links_.HasPeer(heir)) return;
  // While a container changes owner, the heir may have to pass the entity on, and then see it.
  const bool may_pass_on = borders_.WorkersOf(contents.container()).size() > 1;
  contents.ForEachTable([&](const Table& table) {
    if (!IsMirrored(table)) return;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const Sighting sighting = SightingOf(table, row);
      Audience audience =
          borders_.Search(sighting.container, sighting.position, ranges_[sighting.kind]);
      IncludeLookouts(sighting, audience);
      if (!may_pass_on) Exclude(heir, audience);
      BidFarewell(sighting, audience, heir);
    }
  });
}

void Mirror::BidFarewell(const Sighting& sighting, const Audience& audience, WorkerId heir) {
  for (const WorkerId worker : audience) {
    PeerOf(heir).outlet.AskForReceipts();
    if (worker == self_) {
      Ghost ghost{Replica(sighting), sighting.kind, Ghost::Role::kFarewell, heir};
      farewells_.Add(std::make_unique<Ghost>(std::move(ghost)), self_, world_.tick);
    } else if (Peer& peer = PeerOf(worker); peer.clear) {
      peer.outlet.BidFarewell(sighting, heir);
    }
  }
}

void Mirror::Compose(WorkerId worker, Outlet& outlet) {
  const std::uint64_t updates = outlet.updates();
  const bool had_overflowed = outlet.has_overflowed();
  const std::string_view frame = outlet.Compose(world_.tick, [&](EntityId id) {
    const auto still = stills_.find(id);
    const std::optional<Resident> resident = world_.residents.Find(id);
    const bool wanted = still != stills_.end() && Includes(still->second.audience, worker);
    return wanted && resident ? std::optional(SightingOf(*resident->table, resident->row))
                              : std::nullopt;
  });
  if (frame.empty()) return;
  links_.Outgoing(worker).set_ghosts(frame.data(), frame.size());
  counts_.updates += outlet.updates() - updates;
  counts_.bytes += frame.size();
  if (outlet.has_overflowed() && !had_overflowed) {
    log::Warning("too many entities are near a seam, and the other side will not see them all",
                 {{"peer", Raw(worker)}});
  }
}

BytesByContainer Mirror::TakeBytes() {
  BytesByContainer bytes;
  for (auto& [worker, peer] : peers_) peer.outlet.TakeBytes(bytes);
  return bytes;
}

}  // namespace tessera::worker
