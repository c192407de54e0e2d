#include "examples/caravans/caravans.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

namespace caravans {
namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Kind;
using tessera::Neighbour;
using tessera::Vec3;

constexpr int kDefaultTravellers = 20'000;
constexpr int kMaxTravellers = 5'000'000;
// In metres a second.
constexpr double kSlowest = 8;
constexpr double kFastest = 16;
// A traveller has arrived when it is this near a town's centre.
constexpr double kTownRadius = 20;
// Counting down a longer time in a float would gather a noticeable rounding error.
constexpr double kMostSecondsOnCourse = 60;
// A traveller gives way to those within this distance, but heeds only so many in a crowd.
constexpr double kElbowRoom = 7.5;
constexpr int kMostHeeded = 8;

// `direction` can have any length but zero.
void Face(const Vec3& direction, Traveller& traveller) {
  const Vec3 velocity = direction * (traveller.speed / Length(direction));
  traveller.velocity_x = static_cast<float>(velocity.x);
  traveller.velocity_z = static_cast<float>(velocity.z);
}

Vec3 VelocityOf(const Traveller& traveller) {
  return {traveller.velocity_x, 0, traveller.velocity_z};
}

double YawDegrees(const Traveller& traveller) {
  return std::atan2(traveller.velocity_x, traveller.velocity_z) * 180 / std::numbers::pi;
}

// Spreads the travellers along the routes as if they had always been there.
void Seed(const Atlas& atlas, Kind<Traveller> kind, int count, tessera::Seeder& seeder) {
  tessera::Random random(1);
  for (int made = 0; made < count; ++made) {
    const Route& route = atlas.SettledRoute(random);
    const Vec3& start = atlas.towns()[route.from].position;
    const Vec3 road = atlas.towns()[route.to].position - start;
    Traveller traveller{.speed = static_cast<float>(random.Uniform(kSlowest, kFastest)),
                        .destination = route.to};
    Face(road, traveller);
    seeder.Spawn(kind, start + road * random.Uniform(), traveller);
  }
}

// Heads for the destination; or, having reached it, for the next.
void SetCourse(const Atlas& atlas, const Container& container, Entity<Traveller> entity) {
  Traveller& traveller = entity.state;
  const auto way = [&] { return atlas.towns()[traveller.destination].position - entity.position; };
  // At a very low tick rate, a single step could cross the whole town.
  const double near_enough = std::max(kTownRadius, traveller.speed * container.dt());
  if (Length(way()) <= near_enough) {
    tessera::Random random = container.RandomFor(entity.id);
    traveller.destination = atlas.NextAfter(traveller.destination, random);
    ++traveller.journeys_made;
  }
  const double distance = Length(way());
  if (distance > 0) Face(way(), traveller);
  const double seconds_to_go = (distance - kTownRadius) / traveller.speed;
  traveller.seconds_on_course = static_cast<float>(std::min(seconds_to_go, kMostSecondsOnCourse));
}

// Turns away from whoever is near, by 45 degrees at most, so that no crowd can hold anyone up.
void GiveWay(const Container& container, Kind<Traveller> kind, Entity<Traveller> entity) {
  const Vec3 ahead = VelocityOf(entity.state);
  const Vec3 aside{ahead.z, 0, -ahead.x};
  double turn = 0;
  int heeded = 0;
  container.ForEachNear(kind, entity.position, kElbowRoom, [&](const Neighbour<Traveller>& other) {
    if (other.id == entity.id) return true;
    const Vec3 offset = other.position - entity.position;
    const double nearness = 1 - LengthSquared(offset) / (kElbowRoom * kElbowRoom);
    turn += Dot(offset, aside) > 0 ? -nearness : nearness;
    return ++heeded < kMostHeeded;
  });
  if (heeded == 0) return;
  Face(ahead + aside * std::clamp(turn, -1.0, 1.0), entity.state);
  entity.state.seconds_on_course = 0;
}

void Travel(const Atlas& atlas, Kind<Traveller> kind, bool avoidance, Container& container) {
  const double dt = container.dt();
  for (const Entity<Traveller> entity : container.Entities(kind)) {
    Traveller& traveller = entity.state;
    if (traveller.seconds_on_course <= 0) SetCourse(atlas, container, entity);
    if (avoidance) GiveWay(container, kind, entity);
    entity.position.x += traveller.velocity_x * dt;
    entity.position.z += traveller.velocity_z * dt;
    traveller.seconds_on_course -= static_cast<float>(dt);
  }
}

}  // namespace

void AddTo(tessera::Game& game) {
  const auto count = game.AddSetting<int>("travellers", kDefaultTravellers, {0, kMaxTravellers});
  const auto avoidance = game.AddSetting<bool>("avoidance", true);
  const auto kind =
      game.AddKind<Traveller>("traveller", {.findable = avoidance, .yaw_degrees = YawDegrees});
  const auto atlas = std::make_shared<const Atlas>();

  game.OnSeed([=](tessera::Seeder& seeder) { Seed(*atlas, kind, *count, seeder); });
  game.OnTick([=](Container& container) { Travel(*atlas, kind, *avoidance, container); });
}

}  // namespace caravans
