// The scenes of where entities can be: asleep, on ships, in instances and on an endless plain.
#include <cstdint>
#include <memory>

#include "tests/bench/mesh/scenes/scenes.h"

namespace tessera::bench {
namespace {

Vec3 Anywhere(Random& random) { return {random.Uniform(0, 4096), 0, random.Uniform(0, 4096)}; }

struct Tree {
  std::uint64_t rings = 0;
};

struct Mover {
  double heading_degrees = 0;
};

// Round and round a circle.
void Circle(Entity<Mover> mover, double metres_per_second, double degrees_per_second, double dt) {
  mover.state.heading_degrees += degrees_per_second * dt;
  const Quaternion heading = Quaternion::FromYawDegrees(mover.state.heading_degrees);
  mover.position += Rotate(heading, {0, 0, metres_per_second * dt});
}

struct Hero {
  Moment asked;
  std::uint32_t visits = 0;
  bool is_on_its_way = false;
};

// What the hooks of the one worker have seen since the hero last asked to teleport.
struct Arrangements {
  Series SeriesOf() const {
    if (created) return Series::kNewInstance;
    return prepared ? Series::kRestingInstance : Series::kMain;
  }

  bool prepared = false;
  bool created = false;
};

struct Sprinter {
  Moment last_turn;
  double cell_x = 0;
  float ticks_waited = 0;
};

}  // namespace

void Sleepers(Scene& scene, bool sleep) {
  constexpr double kSecondsAsleep = 10'000;
  const auto kind = scene.game.AddKind<Tree>("tree");
  scene.game.OnSeed([&scene, kind, sleep](Seeder& seeder) {
    Random random(1);
    for (int made = 0; made < *scene.count; ++made) {
      const std::optional<EntityId> id = seeder.Spawn(kind, Anywhere(random));
      if (id && sleep) seeder.Sleep(*id, {.seconds = random.Uniform(0, kSecondsAsleep)});
    }
  });
  if (!sleep) return;
  scene.game.OnTick([&scene, kind](Container& container) {
    for (const auto [id, position, tree] : container.Entities(kind)) {
      ++tree.rings;
      container.Sleep(id, {.seconds = kSecondsAsleep});
      scene.board().Note(Series::kMain, {});
    }
  });
}

void Ships(Scene& scene, bool decks) {
  constexpr int kRiders = 20;
  constexpr int kShipsPerRow = 32;
  KindOptions<Mover> options{.yaw_degrees = [](const Mover& ship) { return ship.heading_degrees; }};
  if (decks) options.deck = Deck{.center = {0, 3, 0}, .size = {8, 4, 30}};
  const auto ships = scene.game.AddKind<Mover>("ship", options);
  const auto sailors = scene.game.AddKind<Mover>("sailor");
  scene.game.OnSeed([&scene, ships, sailors](Seeder& seeder) {
    for (int number = 0; number < *scene.count; ++number) {
      const int row = number / kShipsPerRow;
      const Vec3 position{100 + 120.0 * (number % kShipsPerRow), 0, 100 + 120.0 * row};
      seeder.Spawn(ships, position);
      for (int rider = 0; rider < kRiders; ++rider) {
        seeder.Spawn(sailors, position + Vec3{0, 2, rider - 10.0});
      }
    }
  });
  scene.game.OnTick([&scene, ships, sailors](Container& container) {
    for (const Entity<Mover> ship : container.Entities(ships)) Circle(ship, 10, 12, container.dt());
    const EntityRange<Mover> crew = container.Entities(sailors);
    for (const Entity<Mover> sailor : crew) Circle(sailor, 1, 60, container.dt());
    if (container.carrier()) scene.board().Note(Series::kMain, {static_cast<float>(crew.size())});
  });
}

void Teleports(Scene& scene) {
  constexpr int kMonsters = 1000;
  constexpr float kTicksPerStay = 6;
  const auto heroes = scene.game.AddKind<Hero>("hero");
  const auto monsters = scene.game.AddKind<Tree>("monster", {.keeps_loaded = false});
  const auto seen = std::make_shared<Arrangements>();
  scene.game.OnSeed([heroes](Seeder& seeder) { seeder.Spawn(heroes, {10, 0, 10}); });
  scene.game.OnPrepare([seen](const ContainerInfo& info, const Ready& ready) {
    seen->prepared |= !info.scope.is_public();
    ready.Signal();
  });
  scene.game.OnCreate([seen, monsters](Container& container) {
    seen->created = true;
    for (int made = 0; made < kMonsters; ++made) container.Spawn(monsters, {made / 50.0, 0, 0});
  });
  scene.game.OnTick([&scene, heroes, seen](Container& container) {
    for (const auto [id, position, hero] : container.Entities(heroes)) {
      if (container.IsTeleporting(id)) continue;
      const Moment now = Moment::In(container);
      const Score since_asked = Between(hero.asked, now);
      if (std::exchange(hero.is_on_its_way, false)) {
        scene.board().Note(std::exchange(*seen, {}).SeriesOf(), since_asked);
      }
      if (since_asked.count < kTicksPerStay) continue;
      Place place{.position = {10, 0, 10}};
      if (container.scope().is_public()) {
        place.scope = {"dungeon", hero.visits++ % static_cast<std::uint32_t>(*scene.count)};
      }
      hero.is_on_its_way = container.Teleport(id, place);
      hero.asked = now;
    }
  });
}

void Runner(Scene& scene) {
  constexpr double kMetresPerSecond = 200;
  const auto kind = scene.game.AddKind<Sprinter>("sprinter");
  scene.game.OnSeed([kind](Seeder& seeder) { seeder.Spawn(kind, {10, 0, 32}); });
  scene.game.OnTick([&scene, kind](Container& container) {
    const ContainerBox& cell = container.box();
    for (const auto [id, position, sprinter] : container.Entities(kind)) {
      const Moment now = Moment::In(container);
      if (std::exchange(sprinter.cell_x, cell.center.x) != cell.center.x) {
        const Score gap = Between(sprinter.last_turn, now);
        const float waited = std::exchange(sprinter.ticks_waited, 0) + gap.count - 1;
        scene.board().Note(Series::kMain, {waited, gap.milliseconds});
      }
      // A metre is more than the hysteresis.
      if (position.x > cell.center.x + cell.size.x / 2 + 1) ++sprinter.ticks_waited;
      sprinter.last_turn = now;
      position.x += kMetresPerSecond * container.dt();
    }
  });
}

}  // namespace tessera::bench
