// Chooses the entities that each peer is to see, and sends them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "absl/container/btree_map.h"
#include "worker/ghosts/borders.h"
#include "worker/ghosts/farewells.h"
#include "worker/ghosts/outlet.h"
#include "worker/sim/world.h"

namespace tessera::worker {

class Mirror {
 public:
  struct Counts {
    std::uint64_t updates = 0;
    std::uint64_t bytes = 0;
  };

  // A peer that has ghosts from here gets a frame at least every `heartbeat_ticks`.
  Mirror(WorkerId self, World& world, Routes& routes, Links& links, Farewells& farewells,
         std::uint64_t heartbeat_ticks);

  // Once it has been applied to the links, the routes and the geometry.
  void OnUpdate(const v1::Update& update);
  // A frame that asks for receipts has been taken in, with the entities in its parcel.
  void OnHandedOver(WorkerId from, Tick tick);

  // See Ghosts::Send. `ghosts` are the moving ones of this tick.
  void Send(std::span<const Sighting> ghosts, std::span<const v1::Route> transfers,
            Surroundings& surroundings, Instant now);

  const Counts& counts() const { return counts_; }
  BytesByContainer TakeBytes();

 private:
  struct Peer {
    Outlet outlet;
    // It is keeping up, and gets a frame in this tick.
    bool clear = false;
  };

  // Riders see what is near their deck, which may reach far into other workers' containers.
  struct Lookout {
    ScopeKey scope;
    Vec3 center;
    double radius;
    // Whoever has the carrier, or may have it by the next tick.
    Audience audience;
  };

  // A still entity that is mirrored, or that a change in any route could make so.
  struct Still {
    ContainerKey container;
    Audience audience;
    // Its audience depends on more than its container's border.
    bool searched = false;
  };

  Peer& PeerOf(WorkerId worker);
  Audience AudienceOf(const Border& border, const Sighting& sighting, Borders::Sides sides);
  // The rows that may have an audience. Good until the next call.
  std::span<const std::uint32_t> RowsNear(const Border& border, const Table& table,
                                          Borders::Sides sides);
  void Offer(const Sighting& sighting, const Audience& audience);

  void Refresh();
  void ReconsiderStill(EntityId id, bool stirred);
  void OfferResidents();

  void AddLookout(ContainerKey container, const Vec3& center, const Deck& deck);
  void AddLookouts(const Contents& contents);
  bool Sees(const Lookout& lookout, const Vec3& position, std::size_t kind) const;
  void OfferNear(const Lookout& lookout);
  void IncludeLookouts(const Sighting& sighting, Audience& audience) const;

  void SeeOffContainer(const OpenContainer& container, WorkerId heir);
  void SeeOffDeparted(const Contents& contents, WorkerId heir);
  void BidFarewell(const Sighting& sighting, const Audience& audience, WorkerId heir);

  void AddReceipts();
  void Compose(WorkerId worker, Outlet& outlet);

  const WorkerId self_;
  World& world_;
  Links& links_;
  Farewells& farewells_;
  const std::uint64_t heartbeat_ticks_;
  // By kind: see Borders.
  const std::vector<double> ranges_;
  const double widest_range_;

  Borders borders_;
  // When to Refresh, which also keeps the watches on routes from lapsing.
  Tick refresh_at_{};
  Instant now_;
  std::map<WorkerId, Peer> peers_;
  absl::btree_map<EntityId, Still> stills_;
  Counts counts_;

  // Of this tick.
  absl::btree_map<WorkerId, Tick> receipts_;
  absl::btree_map<ContainerKey, WorkerId> heirs_;
  std::vector<Lookout> lookouts_;
  std::vector<std::uint32_t> rows_;  // Kept for its memory.
};

}  // namespace tessera::worker
