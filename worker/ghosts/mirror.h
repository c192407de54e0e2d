// Chooses the entities that each peer is to see, and sends them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "worker/ghosts/rims.h"
#include "worker/ghosts/send_offs.h"
#include "worker/ghosts/stills.h"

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
  // See SendOffs.
  void OnHandedOver(WorkerId from, Tick tick) { send_offs_.OnHandedOver(from, tick); }

  // No container opens or closes, and no update comes, from this until Send.
  void BeginTick();
  Rims& rims() { return rims_; }
  // See Ghosts::Send. `ghosts` are the moving ones of this tick.
  void Send(std::span<const GhostColumns> ghosts, std::span<const v1::Route> transfers,
            Surroundings& surroundings, Instant now);

  const Counts& counts() const { return counts_; }
  BytesByContainer TakeBytes();

 private:
  void OfferMoving(std::span<const GhostColumns> ghosts);
  void Compose(WorkerId worker, Outlet& outlet);

  Frontier frontier_;
  Rims rims_{frontier_};
  Stills stills_{frontier_};
  Lookouts lookouts_{frontier_};
  SendOffs send_offs_;

  // When to refresh the borders, which also keeps the watches on routes from lapsing.
  Tick refresh_at_{};
  // What that returned, if it was in this tick.
  std::optional<std::vector<ContainerKey>> changed_borders_;
  Counts counts_;
};

}  // namespace tessera::worker
