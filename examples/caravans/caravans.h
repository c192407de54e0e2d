// Caravans: travellers who go from town to town for ever, and steer round each other on the way.
#pragma once

#include <cstdint>

#include "examples/caravans/atlas.h"
#include "tessera/game.h"

namespace caravans {

struct Traveller {
  // In metres a second.
  float velocity_x = 0;
  float velocity_z = 0;
  float speed = 0;
  // How long it can keep to its velocity before it has to look for its destination again.
  float seconds_on_course = 0;
  TownIndex destination = 0;
  std::uint32_t journeys_made = 0;
};

// Declares the kind `traveller`, the settings `travellers` and `avoidance`, and the hooks.
void AddTo(tessera::Game& game);

}  // namespace caravans
