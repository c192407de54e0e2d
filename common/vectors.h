// Vectors and rotations, to and from their messages.
#pragma once

#include "tessera/pose.h"
#include "tessera/v1/world.pb.h"

namespace tessera {

inline Vec3 ToVec3(const v1::Vector& vector) { return {vector.x(), vector.y(), vector.z()}; }

inline Quaternion ToQuaternion(const v1::Rotation& rotation) {
  return {rotation.x(), rotation.y(), rotation.z(), rotation.w()};
}

inline void Assign(const Vec3& from, v1::Vector& to) {
  to.set_x(from.x);
  to.set_y(from.y);
  to.set_z(from.z);
}

inline void Assign(const Quaternion& from, v1::Rotation& to) {
  to.set_x(from.x);
  to.set_y(from.y);
  to.set_z(from.z);
  to.set_w(from.w);
}

}  // namespace tessera
