// Scopes and portals: a hatch in Chicago leads to each of a few cellars in turn.
//
// A cellar is an instance of the world file's scope "cellar". It is filled when it is first opened,
// released once it has stood empty for `mesh.idle_seconds`, and restored when its turn comes again.
#pragma once

#include <cstdint>

#include "examples/caravans/atlas.h"
#include "examples/caravans/traveller.h"
#include "tessera/game.h"

namespace caravans {

inline constexpr std::uint32_t kCellars = 4;

struct Hatch {
  // Until it next opens or shuts.
  float seconds_left = 0;
  // It is open after an odd number.
  std::uint32_t swings = 0;
};

struct Barrel {
  std::uint32_t mugs_drawn = 0;
};

class Cellar {
 public:
  Cellar(tessera::Game& game, const Atlas& atlas, tessera::Kind<Traveller> travellers);

  // With a Seeder or a Container.
  void BuildHatch(auto& spawner) const { spawner.Spawn(hatches_, town_); }

  static bool Is(const tessera::Container& container);
  void Fill(tessera::Container& cellar) const;
  void TickInside(tessera::Container& cellar) const;
  void TickHatches(tessera::Container& ground) const;

 private:
  void AdmitGuest(tessera::Container& ground, tessera::Entity<Hatch> hatch) const;

  tessera::Vec3 town_;
  tessera::Kind<Traveller> travellers_;
  tessera::Kind<Hatch> hatches_;
  tessera::Kind<Barrel> barrels_;
};

}  // namespace caravans
