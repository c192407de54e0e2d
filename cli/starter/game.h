// A meadow of sheep, which run from the shepherds who walk among them.
#pragma once

#include "tessera/tessera.h"

// An entity is an id, a position, and a struct like these. The struct is saved and sent to other
// workers byte for byte, so it holds no pointers.

struct Sheep {
  tessera::Vec3 velocity;
  bool frightened = false;
};

// A player's character.
struct Shepherd {
  tessera::Vec3 velocity;
  float metres_walked = 0;
};

tessera::Game MakeGame();
