// A game of one runner, who heads east at 10 m/s.
#pragma once

#include <tessera/tessera.h>

struct Runner {
  double speed = 10;
};

inline tessera::Game MakeGame() {
  tessera::Game game;
  const auto runners = game.AddKind<Runner>("runner");
  game.OnSeed([=](tessera::Seeder& seeder) { seeder.Spawn(runners, {5, 0, 5}); });
  game.OnTick([=](tessera::Container& container) {
    for (auto [id, position, runner] : container.Entities(runners)) {
      position.x += runner.speed * container.dt();
    }
  });
  return game;
}
