// Decides when an entity's motion has to be sent again, and what to send.
#pragma once

#include <optional>

#include "tessera/internal/motion.h"

namespace tessera::worker {

// How far from the truth a client's extrapolation may be at the end of a tick.
inline constexpr double kToleranceMetres = 0.05;
inline constexpr double kToleranceDegrees = 5;
// For one that faces the way that it moves, since its course cuts the corners of a curve.
inline constexpr double kAheadToleranceDegrees = 10;

// An entity at the end of one tick.
struct Fix {
  Tick tick{};
  // In the frame of the carrier that it is shown on, or else of the world, as is its yaw.
  Vec3 position;
  double yaw_degrees = 0;
  // Where its Course counts from, in that frame.
  Vec3 origin;
  // From there, where a client has to put it to be right in the world. That differs from the true
  // offset by the error in the client's idea of the carrier.
  Vec3 target;
  bool is_asleep = false;
  // It moves once in so many ticks.
  int tick_interval = 1;
  // Of a carrier: how it is turned, and how far from it a rider can be.
  std::optional<Quaternion> rotation;
  double reach = 0;
};

class Reckoner {
 public:
  const internal::Motion& motion() const { return motion_; }
  const std::optional<internal::Attitude>& attitude() const { return attitude_; }
  bool knows_velocity() const { return knows_velocity_; }
  const Vec3& last_position() const { return last_position_; }

  // For the first fix, and the first in another frame.
  void Start(const Fix& fix);
  // Returns whether the motion has changed, which it always has if `must_change`.
  bool Advance(const Fix& fix, double tick_hz, bool must_change);
  // Returns whether the attitude has changed.
  bool Turn(const Fix& fix);

 private:
  // What it is now, and the change to it that this tick made, if the tick before made a like one.
  struct Pace {
    Vec3 velocity;
    Vec3 steady_change;
  };

  Pace MeasurePace(const Fix& fix, double tick_hz);
  bool HasTurned(const Fix& fix) const;
  void SetMotion(const Fix& fix, const internal::Steps& velocity);

  internal::Motion motion_;
  double shown_yaw_degrees_ = 0;
  std::optional<internal::Attitude> attitude_;

  Tick last_tick_{};
  Vec3 last_position_;
  Vec3 last_velocity_;
  Vec3 last_change_;
  bool knows_velocity_ = false;
};

}  // namespace tessera::worker
