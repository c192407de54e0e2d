// The scenes of what crosses a seam: entities, ghosts and messages.
#include <cmath>
#include <cstdint>

#include "tests/bench/mesh/scenes/scenes.h"

namespace tessera::bench {
namespace {

constexpr double kSeamMetres = 1000;

// Spreads entities evenly along the seam.
double AlongSeam(int number, int count) { return kSeamMetres * (number + 0.5) / count; }

bool IsEast(const Container& container) { return container.box().center.x > 0; }

struct Shuttle {
  Moment last_turn;
  std::uint32_t phase = 0;
  bool was_east = false;
};

// To and fro between -2.5 and 2.5 m, at half a metre a tick, with a rest at each end.
double ShuttleX(std::uint64_t step) {
  constexpr std::uint64_t kTicksEachWay = 12;
  const double along = std::clamp(static_cast<double>(step % kTicksEachWay) / 2, 0.0, 5.0) - 2.5;
  return step / kTicksEachWay % 2 == 0 ? along : -along;
}

struct Patrol {
  Vec3 velocity;
};

struct Correspondent {
  EntityId pen_friend{};
};

}  // namespace

void Shuttles(Scene& scene) {
  const auto kind = scene.game.AddKind<Shuttle>("shuttle");
  scene.game.OnSeed([&scene, kind](Seeder& seeder) {
    for (int number = 0; number < *scene.count; ++number) {
      seeder.Spawn(kind, {ShuttleX(number), 0, AlongSeam(number, *scene.count)},
                   {.phase = static_cast<std::uint32_t>(number)});
    }
  });
  scene.game.OnTick([&scene, kind](Container& container) {
    const Moment now = Moment::In(container);
    for (const auto [id, position, shuttle] : container.Entities(kind)) {
      if (std::exchange(shuttle.was_east, IsEast(container)) != IsEast(container)) {
        const Score gap = Between(shuttle.last_turn, now);
        scene.board().Note(Series::kMain, {gap.count - 1, gap.milliseconds});
      }
      shuttle.last_turn = now;
      position.x = ShuttleX(Raw(now.tick) + shuttle.phase);
    }
  });
}

void Patrols(Scene& scene) {
  const auto kind = scene.game.AddKind<Patrol>("patrol");
  scene.game.OnSeed([&scene, kind](Seeder& seeder) {
    Random random(1);
    for (int number = 0; number < *scene.count; ++number) {
      const double x = random.Uniform(1, 3.5) * (number % 2 == 0 ? -1 : 1);
      seeder.Spawn(kind, {x, 0, AlongSeam(number, *scene.count)}, {{0, 0, random.Uniform(2, 10)}});
    }
  });
  scene.game.OnTick([&scene, kind](Container& container) {
    for (const auto [id, position, patrol] : container.Entities(kind)) {
      if (position.z < 0) patrol.velocity.z = std::abs(patrol.velocity.z);
      if (position.z > kSeamMetres) patrol.velocity.z = -std::abs(patrol.velocity.z);
      position += patrol.velocity * container.dt();
    }
    Score seen;
    container.ForEachNear(kind, {0, 0, kSeamMetres / 2}, 4, [&](const Neighbour<Patrol>& other) {
      if ((other.position.x > 0) != IsEast(container)) ++seen.count;
    });
    scene.board().Note(Series::kMain, seen);
  });
}

void Letters(Scene& scene, MessageOptions options) {
  constexpr int kTicksPerLetter = 6;
  const auto kind = scene.game.AddKind<Correspondent>(
      "correspondent", {.findable = false, .tick_interval = kTicksPerLetter});
  const auto letter = scene.game.AddMessage<Moment>("letter", options);
  scene.game.OnSeed([&scene, kind](Seeder& seeder) {
    EntityId previous{};
    for (int number = 0; number < *scene.count; ++number) {
      const Vec3 position{number % 2 == 0 ? -500.0 : 500.0, 0, AlongSeam(number, *scene.count)};
      previous = seeder.Spawn(kind, position, {previous}).value_or(EntityId{});
    }
  });
  scene.game.OnTick([kind, letter](Container& container) {
    const Moment now = Moment::In(container);
    for (const auto [id, position, state] : container.Entities(kind)) {
      if (state.pen_friend != EntityId{}) container.Send(letter, id, state.pen_friend, now);
    }
  });
  scene.game.OnMessage(
      kind, letter, [&scene](Container& container, Entity<Correspondent>, const auto& message) {
        scene.board().Note(Series::kMain, Between(message.body, Moment::In(container)));
      });
}

}  // namespace tessera::bench
