// Teleports: for a while, half the travellers crowd into one cell, as a trial for the planner.
//
// The world's tick says whether it is on, so every worker agrees without being told.
#pragma once

#include "examples/caravans/atlas.h"
#include "examples/caravans/traveller.h"
#include "tessera/game.h"

namespace caravans {

// The middle of cell_16_0_10, which is 512 m wide.
inline constexpr tessera::Vec3 kFairground{8448, 0, 5376};

class Festival {
 public:
  Festival(tessera::Game& game, const Atlas& atlas, tessera::Kind<Traveller> travellers);

  // Fetches the guests, while it is on.
  void Tick(tessera::Container& ground) const;
  // In place of SetCourse, for a traveller that is `at_festival`.
  void Revel(tessera::Container& ground, tessera::Entity<Traveller> guest) const;

 private:
  bool IsOn(const tessera::Container& container) const;
  void SendHome(tessera::Container& ground, tessera::Entity<Traveller> guest) const;

  const Atlas& atlas_;
  tessera::Kind<Traveller> travellers_;
  tessera::Setting<double> start_seconds_;
  tessera::Setting<double> seconds_;
};

}  // namespace caravans
