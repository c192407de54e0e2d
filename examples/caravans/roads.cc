#include "examples/caravans/roads.h"

#include <algorithm>

#include "examples/caravans/parties.h"

namespace caravans {
namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Neighbour;
using tessera::Vec3;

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

}  // namespace

Wayfarer DrawWayfarer(const Atlas& atlas, tessera::Random& random) {
  const Route& route = atlas.SettledRoute(random);
  const Vec3& start = atlas.PositionOf(route.from);
  const Vec3 road = atlas.PositionOf(route.to) - start;
  Traveller traveller{.speed = static_cast<float>(random.Uniform(kSlowest, kFastest)),
                      .destination = route.to};
  Face(road, traveller);
  return {start + road * random.Uniform(), traveller};
}

void SetCourse(const Atlas& atlas, const Container& container, Entity<Traveller> entity) {
  Traveller& traveller = entity.state;
  // A crash can put a passenger down at the height of its ferry's deck.
  entity.position.y = 0;
  const auto way = [&] { return atlas.PositionOf(traveller.destination) - entity.position; };
  // At a very low tick rate, a single step could cross the whole town.
  const double near_enough = std::max(kTownRadius, traveller.speed * container.dt());
  if (Length(way()) <= near_enough) {
    tessera::Random random =
        traveller.party == kNoParty ? container.RandomFor(entity.id) : PartysChoice(traveller);
    traveller.destination = atlas.NextAfter(traveller.destination, random);
    ++traveller.journeys_made;
  }
  const double distance = Length(way());
  if (distance > 0) Face(way(), traveller);
  const double seconds_to_go = (distance - kTownRadius) / traveller.speed;
  traveller.seconds_on_course = static_cast<float>(std::min(seconds_to_go, kMostSecondsOnCourse));
}

void GiveWay(const Container& container, tessera::Kind<Traveller> kind, Entity<Traveller> entity) {
  const Vec3 ahead{entity.state.velocity_x, 0, entity.state.velocity_z};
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

}  // namespace caravans
