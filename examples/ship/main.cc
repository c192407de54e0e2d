// A carrier: a ship sails in a circle, across seams, while a sailor paces its deck.
#include "tessera/tessera.h"

struct Ship {
  double heading_degrees = 0;
};

struct Sailor {
  double speed = 1;
};

int main(int argc, char** argv) {
  tessera::Game game;
  const auto ships = game.AddKind<Ship>(
      "ship", {.yaw_degrees = [](const Ship& ship) { return ship.heading_degrees; },
               .deck = tessera::Deck{.center = {0, 2, 0}, .size = {8, 4, 30}}});
  const auto sailors = game.AddKind<Sailor>("sailor");

  // The sailor starts inside the deck, which is all that boarding takes.
  game.OnSeed([=](tessera::Seeder& seeder) {
    seeder.Spawn(ships, {-60, 0, 0});
    seeder.Spawn(sailors, {-60, 1, 0});
  });

  game.OnTick([=](tessera::Container& container) {
    for (auto [id, position, ship] : container.Entities(ships)) {
      ship.heading_degrees += 10 * container.dt();
      const auto heading = tessera::Quaternion::FromYawDegrees(ship.heading_degrees);
      position += Rotate(heading, {0, 0, 10 * container.dt()});
    }
    // On the deck, z runs from stern to bow, wherever the ship is.
    if (!container.carrier()) return;
    for (auto [id, position, sailor] : container.Entities(sailors)) {
      if (position.z * sailor.speed > 12) sailor.speed = -sailor.speed;
      position.z += sailor.speed * container.dt();
    }
  });

  return tessera::Run(game, argc, argv);
}
