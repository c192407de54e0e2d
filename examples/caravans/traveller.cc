#include "examples/caravans/traveller.h"

#include <cmath>
#include <numbers>
#include <optional>

namespace caravans {
namespace {

// As the first release saved it.
struct FirstTraveller {
  float velocity_x;
  float velocity_z;
  float speed;
  float seconds_on_course;
  std::uint32_t destination;
  std::uint32_t journeys_made;
};

std::optional<Traveller> Migrate(const tessera::OldState& old) {
  const std::optional<FirstTraveller> first = old.As<FirstTraveller>();
  if (!first) return std::nullopt;
  return Traveller{.velocity_x = first->velocity_x,
                   .velocity_z = first->velocity_z,
                   .speed = first->speed,
                   .seconds_on_course = first->seconds_on_course,
                   .journeys_made = first->journeys_made,
                   .gold = kStartingGold,
                   .destination = static_cast<TownIndex>(first->destination)};
}

}  // namespace

tessera::Kind<Traveller> AddTravellers(tessera::Game& game,
                                       const tessera::Setting<bool>& findable) {
  const auto yaw_degrees = [](const Traveller& traveller) {
    return YawDegrees({traveller.velocity_x, 0, traveller.velocity_z});
  };
  const auto kind = game.AddKind<Traveller>(
      "traveller",
      {.version = 2, .migrate = Migrate, .findable = findable, .yaw_degrees = yaw_degrees});
  game.Replicate(
      kind, {.fields = {{"party", &Traveller::party}, {"at_festival", &Traveller::at_festival}}});
  return kind;
}

double YawDegrees(const tessera::Vec3& direction) {
  return std::atan2(direction.x, direction.z) * 180 / std::numbers::pi;
}

}  // namespace caravans
