// Exact tests on oriented boxes.
#pragma once

#include <array>
#include <cmath>

#include "common/geometry/box.h"

namespace tessera {

// Surfaces this close count as meeting, so that rounded coordinates in a world file still do.
inline constexpr double kContactToleranceMetres = 0.001;

// An axis-aligned box, surface included.
struct Bounds {
  Vec3 low;
  Vec3 high;

  Bounds GrownBy(double distance) const {
    const Vec3 margin{distance, distance, distance};
    return {low - margin, high + margin};
  }
};

// Wide enough that no rounding hides a contact from the exact test that follows a search.
inline Bounds SearchBounds(const Bounds& bounds) {
  return bounds.GrownBy(2 * kContactToleranceMetres);
}

// Whether `offset` lies within `reach` of zero on every axis. False if it is not finite.
inline bool IsWithin(const Vec3& offset, const Vec3& reach) {
  return std::abs(offset.x) <= reach.x && std::abs(offset.y) <= reach.y &&
         std::abs(offset.z) <= reach.z;
}

// A Box with its axes worked out. Its local frame has the origin at its centre.
class OrientedBox {
 public:
  // The rotation must be a unit quaternion.
  explicit OrientedBox(const Box& box);

  const Box& box() const { return box_; }
  bool rotated() const { return rotated_; }
  Vec3 half_size() const { return box_.size * 0.5; }
  double volume() const { return box_.size.x * box_.size.y * box_.size.z; }

  Vec3 ToLocal(const Vec3& position) const {
    const Vec3 offset = position - box_.center;
    if (!rotated_) return offset;
    return {Dot(offset, axes_[0]), Dot(offset, axes_[1]), Dot(offset, axes_[2])};
  }

  Bounds WorldBounds() const;
  // The bounds of `other` in this box's local frame.
  Bounds LocalBoundsOf(const OrientedBox& other) const;

  // A box holds its own surface.
  bool Holds(const Vec3& position) const { return IsWithin(ToLocal(position), half_size()); }
  // Zero inside.
  double DistanceTo(const Vec3& position) const;

  // Both allow for kContactToleranceMetres.
  bool Encloses(const OrientedBox& other) const;
  bool Touches(const OrientedBox& other) const;

 private:
  // How far the box extends from its centre along `direction`, times the length of `direction`.
  double ReachAlong(const Vec3& direction) const;

  Box box_;
  std::array<Vec3, 3> axes_ = {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  bool rotated_;
};

}  // namespace tessera
