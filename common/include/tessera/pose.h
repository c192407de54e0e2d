// Rotations, and the frame that a position and a rotation make.
#pragma once

#include <cmath>
#include <numbers>

#include "tessera/vec3.h"

namespace tessera {

// A rotation, when its length is 1.
struct Quaternion {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  // About the y axis: 90 turns +z to +x.
  static Quaternion FromYawDegrees(double degrees) {
    const double half_angle = degrees * std::numbers::pi / 360;
    return {0, std::sin(half_angle), 0, std::cos(half_angle)};
  }

  friend constexpr bool operator==(const Quaternion&, const Quaternion&) = default;
};

constexpr Quaternion Inverse(const Quaternion& rotation) {
  return {-rotation.x, -rotation.y, -rotation.z, rotation.w};
}

// Rotates by `inner`, and then by `outer`.
constexpr Quaternion operator*(const Quaternion& outer, const Quaternion& inner) {
  const Vec3 a{outer.x, outer.y, outer.z};
  const Vec3 b{inner.x, inner.y, inner.z};
  const Vec3 axis = b * outer.w + a * inner.w + Cross(a, b);
  return {axis.x, axis.y, axis.z, outer.w * inner.w - Dot(a, b)};
}

constexpr Vec3 Rotate(const Quaternion& rotation, const Vec3& vector) {
  const Vec3 axis{rotation.x, rotation.y, rotation.z};
  const Vec3 swing = Cross(axis, vector) * 2;
  return vector + swing * rotation.w + Cross(axis, swing);
}

// Where a local frame, such as a ship's, lies in the world.
struct Pose {
  Vec3 position;
  Quaternion rotation;

  constexpr Vec3 ToWorld(const Vec3& local) const { return position + Rotate(rotation, local); }
  constexpr Vec3 ToLocal(const Vec3& world) const {
    return Rotate(Inverse(rotation), world - position);
  }

  friend constexpr bool operator==(const Pose&, const Pose&) = default;
};

}  // namespace tessera
