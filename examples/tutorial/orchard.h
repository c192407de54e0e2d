// The tutorial's game: pickers who empty the trees of an orchard.
#pragma once

#include "tessera/tessera.h"

struct Tree {
  int apples = 10;
};

struct Picker {
  tessera::Vec3 velocity;
  int apples = 0;
};

tessera::Game MakeOrchard();
