// The rule that picks a position's home from the containers that are offered for it.
#pragma once

#include <limits>

#include "absl/functional/function_ref.h"
#include "common/geometry/bounds_index.h"
#include "common/geometry/oriented_box.h"
#include "common/ids.h"

namespace tessera {

// The order that settles every tie: the smaller, then a box before a cell, then the earlier.
struct Rank {
  double volume = 0;
  bool is_cell = false;
  ContainerKey container{};

  friend auto operator<=>(const Rank&, const Rank&) = default;
};

struct Home {
  double distance = std::numeric_limits<double>::infinity();
  Rank rank;

  friend auto operator<=>(const Home&, const Home&) = default;
};

// Replaces `best` with the best home for the position among the indexed boxes, if that is better.
void ImproveHome(const Vec3& position, const BoundsIndex& boxes,
                 absl::FunctionRef<const OrientedBox&(ContainerKey)> shape_of, Home& best);

}  // namespace tessera
