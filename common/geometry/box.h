// An oriented box.
#pragma once

#include "tessera/vec3.h"

namespace tessera {

struct Quaternion {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;
};

struct Box {
  Vec3 center;
  Vec3 size;  // The full extent.
  Quaternion rotation;
};

}  // namespace tessera
