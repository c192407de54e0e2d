// Motion as it is replicated. Workers, gateways and clients all extrapolate it alike. Not for
// games.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "tessera/ids.h"
#include "tessera/pose.h"
#include "tessera/vec3.h"

namespace tessera::internal {

inline constexpr double kStepsPerMetre = 64;
inline constexpr double kMostSteps = 1 << 30;
// A change of velocity that is a multiple of this on every axis takes fewer bits.
inline constexpr std::int32_t kCoarseSteps = 8;
inline constexpr std::int32_t kYawSteps = 256;
// In place of a yaw: it faces the way that it moves.
inline constexpr std::int32_t kYawAhead = kYawSteps;

// Along x, y and z.
using Steps = std::array<std::int32_t, 3>;
// A carrier's quaternion: x, y, z, w.
using Attitude = std::array<float, 4>;

// In the frame of the entity's carrier, or else from the centre of its region.
struct Course {
  Steps position{};
  // A second.
  Steps velocity{};
  std::int32_t yaw = 0;

  bool is_still() const { return velocity == Steps{}; }
  friend bool operator==(const Course&, const Course&) = default;
};

struct Motion {
  Course course;
  // When it was at that position. 0 if it is still.
  Tick tick{};

  static Motion From(const Course& course, Tick tick) {
    return {course, course.is_still() ? Tick{} : tick};
  }
  friend bool operator==(const Motion&, const Motion&) = default;
};

inline std::int32_t NearestStep(double steps) {
  return static_cast<std::int32_t>(std::clamp(std::floor(steps + 0.5), -kMostSteps, kMostSteps));
}

// Of a finite vector.
inline Steps ToSteps(const Vec3& metres) {
  const Vec3 steps = metres * kStepsPerMetre;
  return {NearestStep(steps.x), NearestStep(steps.y), NearestStep(steps.z)};
}

inline Vec3 ToMetres(const Steps& steps) {
  return {steps[0] / kStepsPerMetre, steps[1] / kStepsPerMetre, steps[2] / kStepsPerMetre};
}

inline Quaternion ToQuaternion(const Attitude& attitude) {
  return {attitude[0], attitude[1], attitude[2], attitude[3]};
}

inline Vec3 PositionAt(const Motion& motion, double tick, double tick_hz) {
  const double seconds = (tick - static_cast<double>(Raw(motion.tick))) / tick_hz;
  return ToMetres(motion.course.position) + ToMetres(motion.course.velocity) * seconds;
}

// The same to the nearest step, and to the same bit on every machine.
inline Steps StepsAt(const Motion& motion, Tick tick, double tick_hz) {
  const auto ticks = static_cast<double>(static_cast<std::int64_t>(Raw(tick) - Raw(motion.tick)));
  Steps steps;
  for (std::size_t axis = 0; axis < steps.size(); ++axis) {
    const double travelled = motion.course.velocity[axis] * ticks / tick_hz;
    steps[axis] = NearestStep(motion.course.position[axis] + travelled);
  }
  return steps;
}

// Of a finite angle.
inline std::int32_t YawStepOf(double degrees) {
  return NearestStep((std::remainder(degrees, 360) / 360 + 1) * kYawSteps) % kYawSteps;
}

inline double YawDegreesOf(const Vec3& direction) {
  return std::atan2(direction.x, direction.z) * 180 / std::numbers::pi;
}

inline double YawDegreesOf(const Quaternion& rotation) {
  return YawDegreesOf(Rotate(rotation, {0, 0, 1}));
}

inline double YawDegreesOf(const Course& course) {
  if (course.yaw == kYawAhead) return YawDegreesOf(ToMetres(course.velocity));
  return course.yaw * 360.0 / kYawSteps;
}

}  // namespace tessera::internal
