// Carriers: ferries shuttle between towns, with travellers on deck.
#pragma once

#include <cstdint>
#include <vector>

#include "examples/caravans/atlas.h"
#include "examples/caravans/traveller.h"
#include "tessera/game.h"

namespace caravans {

struct Ferry {
  float heading_degrees = 0;
  // How much longer it lies at the quay. It is under way when this is not above 0.
  float seconds_at_quay = 0;
  TownIndex from = 0;
  TownIndex to = 0;
};

class Ferries {
 public:
  Ferries(tessera::Game& game, const Atlas& atlas, tessera::Kind<Traveller> travellers);

  // With a Seeder or a Container.
  void Launch(auto& spawner) const {
    for (const Ferry& ferry : Fleet()) spawner.Spawn(kind_, atlas_.PositionOf(ferry.from), ferry);
  }

  // After the travellers have walked, so that those who board stay where they are put.
  void Tick(tessera::Container& ground) const;
  void TickDeck(tessera::Container& deck) const;

 private:
  std::vector<Ferry> Fleet() const;
  Ferry AtQuay(TownIndex from, TownIndex to) const;
  void Sail(tessera::Entity<Ferry> ferry, double dt) const;
  void TakePassengers(tessera::Container& ground, tessera::Entity<Ferry> ferry) const;

  const Atlas& atlas_;
  tessera::Kind<Traveller> travellers_;
  tessera::Kind<Ferry> kind_;
};

}  // namespace caravans
