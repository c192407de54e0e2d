#include "examples/caravans/ferries.h"

#include <array>
#include <utility>

namespace caravans {
namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Vec3;

constexpr std::array kLines = {std::pair("ATL", "MCO"), std::pair("ORD", "LGA"),
                               std::pair("DFW", "DEN"), std::pair("LAX", "SFO")};
constexpr double kMetresPerSecond = 40;
constexpr float kSecondsAtQuay = 4;
// Those within this distance may decide to come aboard.
constexpr double kQuayRadius = 60;
constexpr int kSeats = 20;

// Whoever is inside a deck boards it. This one is overhead, so that passers-by walk under it.
constexpr Vec3 kDeckCenter{0, 10, 0};
constexpr Vec3 kDeckSize{8, 4, 24};

// In the ferry's frame: two abreast, from stern to bow.
Vec3 SeatOf(int passenger) {
  const int bench = passenger / 2;
  return kDeckCenter + Vec3{passenger % 2 == 0 ? -2.0 : 2.0, 0, 2.0 * bench - 9};
}

}  // namespace

Ferries::Ferries(tessera::Game& game, const Atlas& atlas, tessera::Kind<Traveller> travellers)
    : atlas_(atlas),
      travellers_(travellers),
      kind_(game.AddKind<Ferry>(
          "ferry", {.yaw_degrees = [](const Ferry& ferry) { return ferry.heading_degrees; },
                    .deck = tessera::Deck{.center = kDeckCenter, .size = kDeckSize},
                    .rides = false})) {
  game.Replicate(kind_);
}

std::vector<Ferry> Ferries::Fleet() const {
  std::vector<Ferry> fleet;
  fleet.reserve(kLines.size());
  for (const auto& [from, to] : kLines) fleet.push_back(AtQuay(atlas_.Find(from), atlas_.Find(to)));
  return fleet;
}

Ferry Ferries::AtQuay(TownIndex from, TownIndex to) const {
  const double heading = YawDegrees(atlas_.PositionOf(to) - atlas_.PositionOf(from));
  return {static_cast<float>(heading), kSecondsAtQuay, from, to};
}

void Ferries::Tick(Container& ground) const {
  for (const Entity<Ferry> ferry : ground.Entities(kind_)) {
    if (ferry.state.seconds_at_quay <= 0) {
      Sail(ferry, ground.dt());
      continue;
    }
    ferry.state.seconds_at_quay -= static_cast<float>(ground.dt());
    if (ferry.state.seconds_at_quay <= 0) TakePassengers(ground, ferry);
  }
}

// Only the ferry is moved. Its passengers' positions are in its frame, so they come along.
void Ferries::Sail(Entity<Ferry> ferry, double dt) const {
  const Vec3& quay = atlas_.PositionOf(ferry.state.to);
  const Vec3 way = quay - ferry.position;
  const double step = kMetresPerSecond * dt;
  if (Length(way) > step) {
    ferry.position += way * (step / Length(way));
  } else {
    ferry.position = quay;
    ferry.state = AtQuay(ferry.state.to, ferry.state.from);
  }
}

// To board is to be inside the deck when the tick ends.
void Ferries::TakePassengers(Container& ground, Entity<Ferry> ferry) const {
  const tessera::Pose frame{ferry.position,
                            tessera::Quaternion::FromYawDegrees(ferry.state.heading_degrees)};
  int passengers = 0;
  for (const auto [id, position, traveller] : ground.Entities(travellers_)) {
    if (!IsFree(traveller) || Length(position - ferry.position) > kQuayRadius) continue;
    if (ground.RandomFor(id).Chance(0.5)) continue;
    position = frame.ToWorld(SeatOf(passengers));
    traveller.destination = ferry.state.to;
    traveller.seconds_on_course = 0;
    if (++passengers == kSeats) return;
  }
}

// The ferry is in another container, so its deck reads it with a neighbour query. Positions here
// are in the ferry's frame, which has the ferry at its origin.
void Ferries::TickDeck(Container& deck) const {
  deck.ForEachNear(kind_, {0, 0, 0}, 1, [&](const tessera::Neighbour<Ferry>& ferry) {
    if (ferry.id != deck.carrier() || ferry.state.seconds_at_quay <= 0) return;
    // To get off is to be outside the deck.
    for (Vec3& position : deck.Entities(travellers_).positions()) position.y = 0;
  });
}

}  // namespace caravans
