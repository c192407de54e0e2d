// An unbounded grid: cells appear ahead of a runner, grow a tree, and are saved and released
// behind.
#include "tessera/tessera.h"

struct Runner {};

struct Tree {
  double height = 0;
};

int main(int argc, char** argv) {
  tessera::Game game;
  const auto runners = game.AddKind<Runner>("runner");
  const auto trees = game.AddKind<Tree>("tree");

  game.OnSeed([=](tessera::Seeder& seeder) { seeder.Spawn(runners, {0, 0, 50}); });

  // Asleep, the tree costs nothing and does not keep its cell loaded.
  game.OnCreate([=](tessera::Container& cell) {
    const Tree tree{.height = cell.RandomForContainer().Uniform(5, 20)};
    if (const auto id = cell.Spawn(trees, cell.box().center, tree)) cell.Sleep(*id);
  });

  game.OnTick([=](tessera::Container& cell) {
    for (auto [id, position, runner] : cell.Entities(runners)) position.x += 50 * cell.dt();
  });

  return tessera::Run(game, argc, argv);
}
