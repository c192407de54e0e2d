#include "common/geometry/oriented_box.h"

#include <algorithm>

namespace tessera {

OrientedBox::OrientedBox(const Box& box)
    : box_(box), rotated_(box.rotation.x != 0 || box.rotation.y != 0 || box.rotation.z != 0) {
  if (!rotated_) return;
  for (Vec3& axis : axes_) axis = Rotate(box.rotation, axis);
}

double OrientedBox::ReachAlong(const Vec3& direction) const {
  const Vec3 alignment{std::abs(Dot(axes_[0], direction)), std::abs(Dot(axes_[1], direction)),
                       std::abs(Dot(axes_[2], direction))};
  return Dot(alignment, half_size());
}

Bounds OrientedBox::WorldBounds() const {
  const Vec3 reach{ReachAlong({1, 0, 0}), ReachAlong({0, 1, 0}), ReachAlong({0, 0, 1})};
  return {box_.center - reach, box_.center + reach};
}

Bounds OrientedBox::LocalBoundsOf(const OrientedBox& other) const {
  const Vec3 center = ToLocal(other.box_.center);
  const Vec3 reach{other.ReachAlong(axes_[0]), other.ReachAlong(axes_[1]),
                   other.ReachAlong(axes_[2])};
  return {center - reach, center + reach};
}

double OrientedBox::DistanceTo(const Vec3& position) const {
  const Vec3 local = ToLocal(position);
  const Vec3 half = half_size();
  return Length({std::max(std::abs(local.x) - half.x, 0.0),
                 std::max(std::abs(local.y) - half.y, 0.0),
                 std::max(std::abs(local.z) - half.z, 0.0)});
}

bool OrientedBox::Encloses(const OrientedBox& other) const {
  const Bounds inner = LocalBoundsOf(other).GrownBy(-kContactToleranceMetres);
  return IsWithin(inner.low, half_size()) && IsWithin(inner.high, half_size());
}

// The separating axis theorem: two boxes are apart exactly if their shadows are apart on a face
// normal of either, or on the cross product of an edge of each.
bool OrientedBox::Touches(const OrientedBox& other) const {
  const Vec3 offset = other.box_.center - box_.center;
  const auto separates = [&](const Vec3& axis) {
    const double gap = std::abs(Dot(offset, axis)) - (ReachAlong(axis) + other.ReachAlong(axis));
    return gap > 0 && gap > kContactToleranceMetres * Length(axis);
  };
  if (std::ranges::any_of(axes_, separates)) return false;
  if (!rotated_ && !other.rotated_) return true;
  if (std::ranges::any_of(other.axes_, separates)) return false;
  for (const Vec3& edge : axes_) {
    for (const Vec3& other_edge : other.axes_) {
      if (separates(Cross(edge, other_edge))) return false;
    }
  }
  return true;
}

}  // namespace tessera
