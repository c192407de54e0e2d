// An oriented box.
#pragma once

#include "tessera/pose.h"

namespace tessera {

struct Box {
  Vec3 center;
  Vec3 size;  // The full extent.
  Quaternion rotation;

  friend bool operator==(const Box&, const Box&) = default;
};

}  // namespace tessera
