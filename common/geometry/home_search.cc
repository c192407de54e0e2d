#include "common/geometry/home_search.h"

#include <algorithm>

namespace tessera {

void ImproveHome(const Vec3& position, const BoundsIndex& boxes,
                 absl::FunctionRef<const OrientedBox&(ContainerKey)> shape_of, Home& best) {
  const auto consider = [&](ContainerKey box) {
    const OrientedBox& shape = shape_of(box);
    best = std::min(best, Home{shape.DistanceTo(position), {shape.volume(), false, box}});
  };
  boxes.VisitOverlapping({position, position}, consider);
  if (best.distance == 0) return;
  boxes.VisitByDistance(position, [&](ContainerKey box, double least_distance) {
    consider(box);
    return least_distance <= best.distance;
  });
}

}  // namespace tessera
