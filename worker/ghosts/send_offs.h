// Bids farewell to the entities that leave this worker, and sends receipts for those that come.
#pragma once

#include "absl/container/btree_map.h"
#include "worker/ghosts/farewells.h"
#include "worker/ghosts/lookouts.h"

namespace tessera::worker {

// The sending side of Farewells.
class SendOffs {
 public:
  SendOffs(Frontier& frontier, Lookouts& lookouts, Farewells& farewells)
      : frontier_(frontier), lookouts_(lookouts), farewells_(farewells) {}

  // A frame that asks for receipts has been taken in, with the entities in its parcel.
  void OnHandedOver(WorkerId from, Tick tick) { receipts_[from] = tick; }
  // After a tick, once its heirs and lookouts are known.
  void Send(Surroundings& surroundings);

 private:
  void SeeOffContainer(const OpenContainer& container, WorkerId heir);
  void SeeOffDeparted(const Contents& contents, WorkerId heir);
  void BidFarewell(const Sighting& sighting, const Audience& audience, WorkerId heir);
  void AddReceipts();

  Frontier& frontier_;
  Lookouts& lookouts_;
  Farewells& farewells_;
  absl::btree_map<WorkerId, Tick> receipts_;
};

}  // namespace tessera::worker
