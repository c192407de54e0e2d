#include "worker/ghosts/frontier.h"

#include <algorithm>
#include <utility>

#include "tessera/v1/world.pb.h"

namespace tessera::worker {
namespace {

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

std::vector<double> AllRanges(std::vector<double> ranges, double widest_range) {
  ranges.push_back(widest_range);
  std::ranges::sort(ranges);
  ranges.erase(std::ranges::unique(ranges).begin(), ranges.end());
  return ranges;
}

}  // namespace

double LookoutRadiusOf(const Deck& deck, const v1::GeometrySpec& spec) {
  return Length(deck.center) + Length(deck.size) / 2 + 2 * spec.handover_hysteresis() +
         2 * spec.ghost_band_margin();
}

Frontier::Frontier(WorkerId self, World& world, Routes& routes, Links& links,
                   std::uint64_t heartbeat_ticks)
    : self(self),
      world(world),
      links(links),
      heartbeat_ticks(heartbeat_ticks),
      ranges(RangesOf(world)),
      widest_range(WidestRangeOf(world)),
      borders(self, world.geometry, routes, links, AllRanges(ranges, widest_range)) {}

Frontier::Peer& Frontier::PeerOf(WorkerId worker) {
  if (const auto found = peers.find(worker); found != peers.end()) return found->second;
  Peer peer{Outlet(world.game.kinds, heartbeat_ticks), links.IsClear(worker, now)};
  return peers.emplace(worker, std::move(peer)).first->second;
}

Outlet* Frontier::ClearOutletTo(WorkerId worker) {
  if (worker == self) return nullptr;
  Peer& peer = PeerOf(worker);
  return peer.clear ? &peer.outlet : nullptr;
}

void Frontier::Offer(const Table& table, std::uint32_t row, const Audience& audience) {
  for (const WorkerId worker : audience) {
    if (Outlet* outlet = ClearOutletTo(worker)) outlet->Offer(table, row);
  }
}

Audience Frontier::AudienceOf(const Border& border, std::size_t kind, const Vec3& position,
                              Borders::Sides sides) {
  Audience audience;
  if (!borders.FindAudience(border, position, ranges[kind], sides, audience)) {
    Include(borders.Search(border.container, position, ranges[kind]), audience);
  }
  return audience;
}

}  // namespace tessera::worker
