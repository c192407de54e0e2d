// What the parts of a mirror share: the borders, the peers, and how far each kind is seen.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "absl/container/btree_map.h"
#include "worker/ghosts/borders.h"
#include "worker/ghosts/outlet.h"
#include "worker/sim/world.h"

namespace tessera::worker {

// Whether other workers have any use for a table's entities.
inline bool IsMirrored(const Table& table) {
  if (table.empty() || !IsInSight(table)) return false;
  const internal::KindDeclaration& kind = *table.layout().kind;
  return *kind.findable || kind.deck || (kind.wakes_sleepers && table.is_awake());
}

inline bool IsMirroredEachTick(const Table& table) {
  return IsMirrored(table) && !LiesStill(table);
}

// How far from its carrier a rider can see, and the band again for the carrier's next step: other
// workers know of it only as it was a tick ago.
double LookoutRadiusOf(const Deck& deck, const v1::GeometrySpec& spec);

struct Frontier {
  struct Peer {
    Outlet outlet;
    // It is keeping up, and gets a frame in this tick.
    bool clear = false;
  };

  // A peer that has ghosts from here gets a frame at least every `heartbeat_ticks`.
  Frontier(WorkerId self, World& world, Routes& routes, Links& links,
           std::uint64_t heartbeat_ticks);

  Peer& PeerOf(WorkerId worker);
  // Null for this worker, and for a peer that gets no frame in this tick.
  Outlet* ClearOutletTo(WorkerId worker);
  void Offer(const Table& table, std::uint32_t row, const Audience& audience);
  // Of an entity in the border's container. The position is in the world's frame.
  Audience AudienceOf(const Border& border, std::size_t kind, const Vec3& position,
                      Borders::Sides sides);

  const WorkerId self;
  World& world;
  Links& links;
  const std::uint64_t heartbeat_ticks;
  // By kind: see Borders.
  const std::vector<double> ranges;
  const double widest_range;
  Borders borders;
  std::map<WorkerId, Peer> peers;

  // Of this tick.
  Instant now;
  // The containers that go to their next workers at its end.
  absl::btree_map<ContainerKey, WorkerId> heirs;
};

}  // namespace tessera::worker
