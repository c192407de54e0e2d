#include "game.h"

#include <cmath>

namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Kind;
using tessera::Vec3;

// In metres, and metres a second.
constexpr double kMeadowRadius = 150;
constexpr double kFrightDistance = 8;
constexpr double kGrazingSpeed = 1;
constexpr double kFleeingSpeed = 4;
constexpr double kWalkingSpeed = 6;

// The page /play and `tessera bots` steer with a command "walk": a direction, or zero to stand.
struct Walk {
  float x = 0;
  float z = 0;
};

void TickSheep(Container& container, Kind<Shepherd> shepherds, Entity<Sheep> sheep) {
  // This finds shepherds in neighbouring containers too, whichever worker has them.
  Vec3 away;
  container.ForEachNear(shepherds, sheep.position, kFrightDistance,
                        [&](const auto& shepherd) { away += sheep.position - shepherd.position; });

  const bool was_frightened = sheep.state.frightened;
  sheep.state.frightened = Length(away) > 0;
  tessera::Random random = container.RandomFor(sheep.id);
  if (Length(sheep.position) > kMeadowRadius) {
    sheep.state.velocity = sheep.position * (-kGrazingSpeed / kMeadowRadius);
  } else if (sheep.state.frightened) {
    sheep.state.velocity = away * (kFleeingSpeed / Length(away));
  } else if (was_frightened || random.Chance(container.dt() / 5)) {  // About every five seconds.
    sheep.state.velocity = Vec3{random.Uniform(-1, 1), 0, random.Uniform(-1, 1)} * kGrazingSpeed;
  }
  // A change is all it takes for an entity to be saved, shown to players and handed over.
  sheep.position += sheep.state.velocity * container.dt();
}

void TickShepherd(const Container& container, Entity<Shepherd> shepherd) {
  const Vec3 step = shepherd.state.velocity * container.dt();
  shepherd.position += step;
  shepherd.state.metres_walked += static_cast<float>(Length(step));
}

// Returns the command that moves a shepherd.
tessera::CommandType<Walk> AddPlayers(tessera::Game& game, Kind<Shepherd> shepherds) {
  game.AddCharacters(shepherds);
  game.OnSessionOpened([=](Container& container, tessera::Session session) {
    session.Control(session.character());
    session.Follow(session.character());
    if (const auto self = container.Find(shepherds, session.character())) self->state.velocity = {};
  });
  // A client can send any numbers, so the game says which it takes.
  const auto is_direction = [](const Walk& walk) { return std::hypot(walk.x, walk.z) < 1.01; };
  return game.AddCommand<Walk>(
      "walk",
      {.fields = {{"x", &Walk::x}, {"z", &Walk::z}}, .check = is_direction, .coalesce = true});
}

}  // namespace

tessera::Game MakeGame() {
  tessera::Game game;
  const auto flock = game.AddKind<Sheep>("sheep");
  const auto shepherds = game.AddKind<Shepherd>("shepherd");
  // From the [game] table of world.toml.
  const auto flock_size = game.AddSetting<int>("sheep", 500, {.min = 0, .max = 1'000'000});

  // What clients see, beside positions. Only a shepherd's own player gets its owner fields.
  game.Replicate(flock, {.fields = {{"frightened", &Sheep::frightened}}});
  game.Replicate(shepherds, {.owner_fields = {{"metres_walked", &Shepherd::metres_walked}}});
  const auto walks = AddPlayers(game, shepherds);

  // Runs once in the life of the world. After a restart, the sheep come from the last save.
  game.OnSeed([=](tessera::Seeder& seeder) {
    tessera::Random random(1);
    for (int i = 0; i < *flock_size; ++i) {
      seeder.Spawn(flock, {random.Uniform(-100, 100), 0, random.Uniform(-100, 100)});
    }
  });

  // Runs every tick for each container, on whichever worker has it.
  game.OnTick([=](Container& container) {
    for (const auto& walk : container.Commands(walks)) {
      if (const auto shepherd = container.Find(shepherds, walk.character)) {
        shepherd->state.velocity = Vec3{walk.body.x, 0, walk.body.z} * kWalkingSpeed;
      }
    }
    for (const auto shepherd : container.Entities(shepherds)) TickShepherd(container, shepherd);
    for (const auto sheep : container.Entities(flock)) TickSheep(container, shepherds, sheep);
  });
  return game;
}
