// Players: each client walks its own character, and sees the others who are near.
#include <cmath>

#include "tessera/tessera.h"

struct Hero {
  float velocity_x = 0;
  float velocity_z = 0;
  float metres_walked = 0;
};

struct Walk {
  float x = 0;
  float z = 0;
};

int main(int argc, char** argv) {
  tessera::Game game;
  const auto heroes = game.AddKind<Hero>("hero");
  game.Replicate(heroes, {.owner_fields = {{"metres_walked", &Hero::metres_walked}}});
  game.AddCharacters(heroes);
  game.OnSessionOpened([](tessera::Container&, tessera::Session session) {
    session.Control(session.character());
    session.Follow(session.character());
  });

  // A client can send any numbers, so the game says which it takes.
  const auto walks = game.AddCommand<Walk>(
      "walk", {.fields = {{"x", &Walk::x}, {"z", &Walk::z}},
               .check = [](const Walk& walk) { return std::hypot(walk.x, walk.z) < 1.01; },
               .coalesce = true});

  game.OnTick([=](tessera::Container& container) {
    for (const auto& walk : container.Commands(walks)) {
      if (const auto hero = container.Find(heroes, walk.character)) {
        hero->state.velocity_x = 5 * walk.body.x;
        hero->state.velocity_z = 5 * walk.body.z;
      }
    }
    for (auto [id, position, hero] : container.Entities(heroes)) {
      const tessera::Vec3 step =
          tessera::Vec3{hero.velocity_x, 0, hero.velocity_z} * container.dt();
      position += step;
      hero.metres_walked += static_cast<float>(Length(step));
    }
  });

  return tessera::Run(game, argc, argv);
}
