// A first game: sheep that wander about a meadow.
#include "tessera/tessera.h"

struct Sheep {
  tessera::Vec3 velocity;
};

constexpr double kMeadowRadius = 190;

int main(int argc, char** argv) {
  tessera::Game game;
  const auto sheep = game.AddKind<Sheep>("sheep");
  const auto flock = game.AddSetting<int>("flock", 1000, {.min = 1, .max = 1'000'000});

  // Runs once in the life of the world. After a restart, the sheep come from the last save.
  game.OnSeed([=](tessera::Seeder& seeder) {
    tessera::Random random(1);
    for (int i = 0; i < *flock; ++i) {
      seeder.Spawn(sheep, {random.Uniform(-100, 100), 0, random.Uniform(-100, 100)});
    }
  });

  // Runs every tick for each container, on whichever worker has it.
  game.OnTick([=](tessera::Container& container) {
    for (auto [id, position, state] : container.Entities(sheep)) {
      tessera::Random random = container.RandomFor(id);
      if (Length(position) > kMeadowRadius) {
        state.velocity = position / -kMeadowRadius;
      } else if (random.Chance(container.dt() / 5)) {  // About every five seconds.
        state.velocity = {random.Uniform(-2, 2), 0, random.Uniform(-2, 2)};
      }
      position += state.velocity * container.dt();
    }
  });

  return tessera::Run(game, argc, argv);
}
