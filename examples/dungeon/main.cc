// Scopes: each hero goes down into a crypt of its own, slays what lives there, and comes back.
#include "tessera/tessera.h"

struct Hero {
  double seconds_here = 0;
};

struct Ghoul {};

int main(int argc, char** argv) {
  tessera::Game game;
  const auto heroes = game.AddKind<Hero>("hero");
  const auto ghouls = game.AddKind<Ghoul>("ghoul", {.keeps_loaded = false});

  game.OnSeed([=](tessera::Seeder& seeder) {
    for (int i = 0; i < 5; ++i) seeder.Spawn(heroes, {10.0 * i, 0, 0});
  });
  game.OnCreate([=](tessera::Container& crypt) {
    for (int i = 0; i < 3; ++i) crypt.Spawn(ghouls, {2.0 * i, 0, 5});
  });

  game.OnTick([=](tessera::Container& container) {
    for (auto [id, position, hero] : container.Entities(heroes)) {
      hero.seconds_here += container.dt();
      if (hero.seconds_here < 2 || container.IsTeleporting(id)) continue;
      hero.seconds_here = 0;
      if (container.scope().is_public()) {
        container.Teleport(id, {.position = {0, 0, 0}, .scope = {"crypt", Raw(id)}});
        continue;
      }
      // The crypt remembers: on the next visit, there is one ghoul fewer.
      const auto left = container.Entities(ghouls);
      if (!left.empty()) container.Despawn(left[0].id);
      container.Teleport(id, {.position = {0, 0, 0}});
    }
  });

  return tessera::Run(game, argc, argv);
}
