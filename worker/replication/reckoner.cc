#include "worker/replication/reckoner.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tessera::worker {
namespace {

using internal::Course;

// The most that rounding to steps moves a position.
constexpr double kRoundingMetres = 0.87 / internal::kStepsPerMetre;
// A carrier is held tighter, so that its error seldom makes a still rider's too large.
constexpr double kCarrierToleranceMetres = 0.025;
constexpr double kCarrierSwingMetres = 0.01;
// A change of velocity beyond this, in metres a second, is taken for a jump until it is repeated.
constexpr double kSuddenChange = 50;
// In metres a second squared. Anything less may be rounding, or the end of a curve.
constexpr double kLeastAcceleration = 0.7;
// Of the most that a course could lead by. All of it is best only if the curve never changes.
constexpr double kLeadShare = 0.6;
// A course that follows so brief a one will hardly last long enough for its last bits to matter.
constexpr double kBriefCourseSeconds = 0.5;

double ToleranceOf(const Fix& fix) {
  // Less a little, since a client's arithmetic may round otherwise.
  return fix.rotation ? kCarrierToleranceMetres : kToleranceMetres - 1e-6;
}

double DegreesBetween(double one, double other) {
  const double difference = std::abs(one - other);
  return difference <= 180 ? difference : std::abs(std::remainder(difference, 360));
}

std::int32_t YawFor(double degrees, const Course& course) {
  const double ahead = internal::YawDegreesOf(internal::ToMetres(course.velocity));
  if (!course.is_still() && DegreesBetween(degrees, ahead) < 0.8 * kAheadToleranceDegrees) {
    return internal::kYawAhead;
  }
  return internal::YawStepOf(degrees);
}

// What to add to the velocity on a curve. A course that cuts inside it, and uses the tolerance on
// both sides, lasts about twice as long as its tangent.
Vec3 LeadFor(const Vec3& acceleration, double tolerance) {
  const double size = Length(acceleration);
  if (size < kLeastAcceleration) return {};
  return acceleration * (kLeadShare * std::sqrt(2 * tolerance / size));
}

// The velocity nearest to `wanted` that a coarse change leads to.
internal::Steps CoarselyFrom(const internal::Steps& before, internal::Steps wanted) {
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    const double change = static_cast<double>(wanted[axis]) - before[axis];
    const double coarse =
        std::floor(change / internal::kCoarseSteps + 0.5) * internal::kCoarseSteps;
    wanted[axis] = internal::NearestStep(before[axis] + coarse);
  }
  return wanted;
}

// An upper bound on how far the two put a point that is a metre from the centre.
double SwingBetween(const Quaternion& one, const Quaternion& other) {
  const Quaternion turn = Inverse(one) * other;
  return 2 * Length({turn.x, turn.y, turn.z});
}

}  // namespace

void Reckoner::Start(const Fix& fix) {
  last_tick_ = fix.tick;
  last_position_ = fix.position;
  last_velocity_ = {};
  last_change_ = {};
  knows_velocity_ = fix.is_asleep;
  attitude_.reset();
  SetMotion(fix, {});
  Turn(fix);
}

bool Reckoner::Advance(const Fix& fix, double tick_hz, bool must_change) {
  const Pace pace = MeasurePace(fix, tick_hz);
  const Vec3 shown = internal::PositionAt(motion_, static_cast<double>(Raw(fix.tick)), tick_hz);
  const double tolerance = ToleranceOf(fix);
  const bool is_off = LengthSquared(shown - fix.target) > tolerance * tolerance;
  // Nobody looks at a sleeper again.
  const bool must_stop = fix.is_asleep && !motion_.course.is_still();
  if (!is_off && !HasTurned(fix) && !must_stop && !must_change) return false;
  const Vec3 acceleration = pace.steady_change * (tick_hz / fix.tick_interval);
  const internal::Steps velocity =
      internal::ToSteps(pace.velocity + LeadFor(acceleration, tolerance));
  const bool was_brief =
      !motion_.course.is_still() &&
      static_cast<double>(Raw(fix.tick) - Raw(motion_.tick)) < kBriefCourseSeconds * tick_hz;
  const bool may_round = was_brief && velocity != internal::Steps{};
  SetMotion(fix, may_round ? CoarselyFrom(motion_.course.velocity, velocity) : velocity);
  return true;
}

bool Reckoner::HasTurned(const Fix& fix) const {
  const bool faces_ahead = motion_.course.yaw == internal::kYawAhead;
  const double tolerance = faces_ahead ? kAheadToleranceDegrees : kToleranceDegrees;
  return !fix.rotation && DegreesBetween(fix.yaw_degrees, shown_yaw_degrees_) > tolerance;
}

bool Reckoner::Turn(const Fix& fix) {
  if (!fix.rotation) return false;
  if (attitude_) {
    const double swing = SwingBetween(internal::ToQuaternion(*attitude_), *fix.rotation);
    if (swing * std::max(fix.reach, 1.0) <= kCarrierSwingMetres) return false;
  }
  const auto [x, y, z, w] = *fix.rotation;
  attitude_ = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z),
               static_cast<float>(w)};
  return true;
}

Reckoner::Pace Reckoner::MeasurePace(const Fix& fix, double tick_hz) {
  const std::uint64_t elapsed = Raw(fix.tick) - Raw(std::exchange(last_tick_, fix.tick));
  const Vec3 step = fix.position - std::exchange(last_position_, fix.position);
  // Ticks that were skipped or slept through moved nothing.
  const bool moves = !fix.is_asleep && elapsed > 0;
  const Vec3 measured = moves ? step * (tick_hz / fix.tick_interval) : Vec3{};
  const Vec3 before = std::exchange(last_velocity_, measured);
  const Vec3 change = std::exchange(knows_velocity_, true) ? measured - before : Vec3{};
  const Vec3 change_before = std::exchange(last_change_, change);
  const bool jumped = LengthSquared(measured - before) > kSuddenChange * kSuddenChange &&
                      LengthSquared(measured) > LengthSquared(before);
  if (jumped) return {before};
  if (measured == Vec3{} || Dot(change, change_before) <= 0) return {measured};
  return {measured, change};
}

void Reckoner::SetMotion(const Fix& fix, const internal::Steps& velocity) {
  const Vec3 offset = fix.position - fix.origin;
  const bool truth_will_do = Length(offset - fix.target) + kRoundingMetres < ToleranceOf(fix);
  Course course{.position = internal::ToSteps(truth_will_do ? offset : fix.target),
                .velocity = velocity};
  if (!fix.rotation) course.yaw = YawFor(fix.yaw_degrees, course);
  motion_ = internal::Motion::From(course, fix.tick);
  shown_yaw_degrees_ = internal::YawDegreesOf(course);
}

}  // namespace tessera::worker
