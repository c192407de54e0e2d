// What entities see: sleepers, riders, and the ghosts of other workers' entities.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera {
namespace {

using ::testing::AnyOf;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::Mesh;

constexpr const char* kTwoFields = R"(
[world]
tick_hz = 20
[grid]
origin = [0, -50, 0]
cell_size = [100, 100, 100]
cells = [2, 1, 1]
)";

struct Thing {
  double speed = 0;
  std::uint64_t ticks = 0;
};

// The seam is at x = 100.
Mesh SplitFields(const Game& game) {
  Mesh mesh(game, {.world = kTwoFields, .workers = 2});
  if (mesh.OwnerOf("cell_0_0_0") == mesh.OwnerOf("cell_1_0_0")) ADD_FAILURE() << "no seam";
  return mesh;
}

void Walk(Container& container, Kind<Thing> kind) {
  for (auto [id, position, thing] : container.Entities(kind)) {
    position.x += thing.speed;
    ++thing.ticks;
  }
}

std::vector<double> XsNear(const Container& container, Kind<Thing> kind, const Vec3& center,
                           double radius) {
  std::vector<double> xs;
  container.ForEachNear(kind, center, radius,
                        [&](const Neighbour<Thing>& other) { xs.push_back(other.position.x); });
  std::ranges::sort(xs);
  return xs;
}

TEST(SightTest, AQueryFindsEachEntityOnceAsItSleepsAndWakes) {
  Game game;
  const auto cat = game.AddKind<Thing>("cat");
  game.OnSeed([=](Seeder& seeder) {
    for (int x = 1; x <= 5; ++x) seeder.Spawn(cat, {1.0 * x, 0, 1});
  });
  std::vector<double> seen;
  game.OnTick([&](Container& container) {
    if (container.id() != "cell_0_0_0") return;
    seen = XsNear(container, cat, {2, 0, 1}, 2);
    for (const auto entity : container.Entities(cat)) {
      container.Sleep(entity.id, {.seconds = 0.05 * entity.position.x});
    }
  });
  Mesh mesh(game, {.world = kTwoFields, .workers = 1});
  for (int tick = 0; tick < 30; ++tick) {
    mesh.Step();
    ASSERT_THAT(seen, ElementsAre(1, 2, 3, 4));
  }
}

// The tick in which a guard at x = 101 first runs, as a visitor walks up from x = 80.
std::uint64_t TickOfWaking(int workers, bool wakes_sleepers) {
  Game game;
  const auto guard = game.AddKind<Thing>("guard", {.findable = false});
  const auto visitor =
      game.AddKind<Thing>("visitor", {.findable = false, .wakes_sleepers = wakes_sleepers});
  game.OnSeed([=](Seeder& seeder) {
    seeder.Sleep(*seeder.Spawn(guard, {101, 0, 1}), {.visitor_within = 3});
    seeder.Spawn(visitor, {80, 0, 1}, {.speed = 1});
  });
  std::uint64_t woken = 0;
  game.OnTick([&](Container& container) {
    Walk(container, visitor);
    if (woken == 0 && !container.Entities(guard).empty()) woken = Raw(container.tick());
  });
  Mesh mesh = workers == 1 ? Mesh(game, {.world = kTwoFields, .workers = 1}) : SplitFields(game);
  mesh.StepTo(Tick{30});
  return woken;
}

TEST(SightTest, AVisitorWakesASleeperAtItsRadius) {
  EXPECT_EQ(TickOfWaking(1, true), 19);
  EXPECT_EQ(TickOfWaking(1, false), 0);
}

TEST(GhostTest, AVisitorWakesASleeperAcrossASeam) { EXPECT_EQ(TickOfWaking(2, true), 19); }

TEST(GhostTest, ALargeEntityIsSeenByItsExtent) {
  Game game;
  const auto whale = game.AddKind<Thing>("whale", {.extent = 60});
  const auto pebble = game.AddKind<Thing>("pebble");
  game.OnSeed([=](Seeder& seeder) {
    for (const double x : {10, 45}) {
      seeder.Spawn(whale, {x, 0, 50});
      seeder.Spawn(pebble, {x, 0, 50});
    }
  });
  std::vector<double> whales;
  std::vector<double> pebbles;
  game.OnTick([&](Container& container) {
    if (container.id() != "cell_1_0_0") return;
    whales = XsNear(container, whale, {102, 0, 50}, 1);
    pebbles = XsNear(container, pebble, {102, 0, 50}, 200);
  });
  SplitFields(game).Step(3);
  EXPECT_THAT(whales, ElementsAre(45));
  EXPECT_THAT(pebbles, IsEmpty());
}

TEST(GhostTest, AWalkerBoardsAShipWhoseCentreIsOnAnotherWorker) {
  Game game;
  const auto ship =
      game.AddKind<Thing>("ship", {.findable = false, .deck = Deck{.size = {60, 4, 10}}});
  const auto walker = game.AddKind<Thing>("walker");
  const auto buoy = game.AddKind<Thing>("buoy");
  game.OnSeed([=](Seeder& seeder) {
    seeder.Spawn(ship, {90, 0, 50});
    seeder.Spawn(walker, {130, 0, 50}, {.speed = -1});
    seeder.Sleep(*seeder.Spawn(buoy, {119, 0, 57}));
  });
  std::vector<double> buoys;
  game.OnTick([&](Container& container) {
    Walk(container, walker);
    if (container.carrier()) buoys = XsNear(container, buoy, {29, 0, 4}, 4);
  });
  Mesh mesh = SplitFields(game);
  mesh.Step(12);
  const auto rider = mesh.Entities(walker).at(0);
  EXPECT_EQ(rider.carrier, mesh.Entities(ship).at(0).id);
  EXPECT_EQ(rider.worker, mesh.OwnerOf("cell_0_0_0"));
  EXPECT_EQ(rider.position.x, 118);
  EXPECT_THAT(buoys, ElementsAre(29)) << "what is beside the bow is far beyond the band";
}

// A sleeper and a waker on the west side of the seam, watched from the east.
struct Watch {
  Watch() {
    game.OnSeed([this](Seeder& seeder) {
      seeder.Sleep(*seeder.Spawn(thing, {98, 0, 50}));
      seeder.Spawn(thing, {99, 0, 50});
    });
    game.OnTick([this](Container& container) {
      Walk(container, thing);
      if (container.id() == "cell_1_0_0") seen.push_back(XsNear(container, thing, {101, 0, 50}, 4));
    });
  }

  Game game;
  Kind<Thing> thing = game.AddKind<Thing>("thing");
  std::vector<std::vector<double>> seen;
};

TEST(GhostTest, AKilledWorkersGhostsAreNeverDoubledAndComeBack) {
  Watch watch;
  Mesh mesh = SplitFields(watch.game);
  mesh.Step(50);
  EXPECT_THAT(watch.seen.back(), ElementsAre(98, 99));
  mesh.Kill(mesh.OwnerOf("cell_0_0_0"));
  mesh.Step(3);
  EXPECT_THAT(watch.seen, Each(AnyOf(IsEmpty(), ElementsAre(98, 99))));
  EXPECT_THAT(watch.seen.back(), ElementsAre(98, 99));
}

TEST(GhostTest, OneUnderTheGridsFloorSeesTheWholeBandThoughItsOwnCellIsFurther) {
  Game game;
  const auto thing = game.AddKind<Thing>("thing");
  const auto mole = game.AddKind<Thing>("mole");
  game.OnSeed([=](Seeder& seeder) {
    for (const double x : {95.4, 93.0}) seeder.Spawn(thing, {x, -50, 50});
    seeder.Spawn(mole, {101, -51.5, 50});
  });
  std::vector<double> near;
  std::vector<double> all;
  game.OnTick([&](Container& container) {
    for (const auto entity : container.Entities(mole)) {
      entity.position.x = 99;
      near = XsNear(container, thing, entity.position, 4);
      all = XsNear(container, thing, entity.position, 50);
    }
  });
  Mesh mesh = SplitFields(game);
  mesh.Step(5);
  EXPECT_EQ(mesh.Entities(mole).at(0).container, "cell_1_0_0");
  EXPECT_THAT(near, ElementsAre(95.4));
  EXPECT_THAT(all, ElementsAre(95.4)) << "the floor does not double the band";
}

TEST(GhostTest, TelemetryCountsGhostsAndTheirBytes) {
  Watch watch;
  Mesh mesh = SplitFields(watch.game);
  mesh.Step(45);
  EXPECT_THAT(mesh.Telemetry(mesh.OwnerOf("cell_1_0_0")),
              ContainsRegex(R"("id":"cell_0_0_0","owned":0,[^}]*"ghosts":2,)"));
  // Two bytes for the position, and five for the word of the state that changes, at 20 Hz.
  EXPECT_THAT(mesh.Telemetry(mesh.OwnerOf("cell_0_0_0")),
              ContainsRegex(R"("id":"cell_0_0_0","owned":1,[^}]*"bytesOut":140,)"));
}

TEST(GhostTest, ScopesAreApartAtEqualCoordinates) {
  const std::string world = std::string(kTwoFields) + R"(
[[container]]
scope = "cellar"
id = "west"
center = [50, 0, 50]
size = [100, 100, 100]
[[container]]
scope = "cellar"
id = "east"
center = [150, 0, 50]
size = [100, 100, 100]
)";
  Game game;
  const auto thing = game.AddKind<Thing>("thing");
  game.OnSeed([=](Seeder& seeder) {
    for (int made = 0; made < 6; ++made) seeder.Spawn(thing, {98.5 + made % 2 * 3, 0, 1.0 * made});
  });
  std::map<EntityId, std::vector<double>> seen;
  game.OnTick([&](Container& container) {
    for (auto [id, position, state] : container.Entities(thing)) {
      seen[id] = XsNear(container, thing, {100, 0, 0}, 100);
      const auto instance = static_cast<std::uint64_t>(position.z / 2);
      if (state.ticks++ == 0 && instance > 0)
        container.Teleport(id, {position, {"cellar", instance}});
    }
  });
  Mesh mesh(game, {.world = world, .workers = 2});
  mesh.Step(20);
  for (const auto& entity : mesh.Entities(thing)) {
    EXPECT_EQ(entity.scope.empty(), entity.position.z < 2);
    mesh.Move(entity.container, entity.position.x < 100 ? "w1" : "w2");
  }
  mesh.Step(3);
  EXPECT_EQ(seen.size(), 6);
  for (const auto& [id, xs] : seen) EXPECT_THAT(xs, ElementsAre(98.5, 101.5));
}

constexpr const char* kEndlessPlain = R"(
[world]
tick_hz = 20
[grid]
origin = [0, -32, 0]
cell_size = [64, 64, 64]
unbounded = true
)";

// Whatever is awake notes the x of all that is within the band.
struct Onlookers {
  explicit Onlookers(const std::function<void(Seeder&, Kind<Thing>)>& seed) {
    game.OnSeed([this, seed](Seeder& seeder) { seed(seeder, thing); });
    game.OnTick([this](Container& container) {
      if (edit) std::exchange(edit, {})(container);
      for (const auto entity : container.Entities(thing)) {
        seen[entity.position.x] = XsNear(container, thing, entity.position, 4);
      }
    });
  }

  // Gives the container of whatever is west of `x` to one worker, and the rest to another.
  void SplitAt(double x, Mesh& mesh) const {
    for (const auto& entity : mesh.Entities(thing)) {
      mesh.Move(entity.container, entity.position.x < x ? "w1" : "w2");
    }
    mesh.Step(5);
    for (const auto& entity : mesh.Entities(thing)) {
      EXPECT_EQ(entity.worker, entity.position.x < x ? "w1" : "w2");
    }
  }

  Game game;
  Kind<Thing> thing = game.AddKind<Thing>("thing");
  // It runs once.
  std::function<void(Container&)> edit;
  std::map<double, std::vector<double>> seen;
};

TEST(GhostTest, CellsOfAnUnboundedGridSeeEachOtherNearAndFar) {
  for (const double seam : {0.0, -64e5 * 1.5}) {
    Onlookers onlookers([=](Seeder& seeder, Kind<Thing> thing) {
      seeder.Spawn(thing, {seam - 1, 0, -1});
      seeder.Sleep(*seeder.Spawn(thing, {seam - 2, 0, -1}));
      seeder.Spawn(thing, {seam + 1, 0, 1});
    });
    // With a kind like this, a border must not take in every cell that it could reach.
    onlookers.game.AddKind<Thing>("leviathan", {.extent = 500});
    Mesh mesh(onlookers.game, {.world = kEndlessPlain, .workers = 2});
    mesh.Step(20);
    onlookers.SplitAt(seam, mesh);
    EXPECT_THAT(onlookers.seen[seam - 1], ElementsAre(seam - 2, seam - 1, seam + 1));
    EXPECT_THAT(onlookers.seen[seam + 1], ElementsAre(seam - 2, seam - 1, seam + 1));
  }
}

TEST(GhostTest, AnEntityThatSpansManyCellsIsSeenFromAfar) {
  Game game;
  const auto thing = game.AddKind<Thing>("thing");
  const auto leviathan = game.AddKind<Thing>("leviathan", {.extent = 400});
  game.OnSeed([=](Seeder& seeder) {
    seeder.Spawn(leviathan, {10, 0, 10});
    seeder.Spawn(thing, {411, 0, 10});
  });
  std::vector<double> seen;
  game.OnTick([&](Container& container) {
    for (const auto entity : container.Entities(thing))
      seen = XsNear(container, leviathan, entity.position, 2);
  });
  Mesh mesh(game, {.world = kEndlessPlain, .workers = 2});
  mesh.Step(20);
  mesh.Move(mesh.Entities(leviathan).at(0).container, "w1");
  mesh.Move(mesh.Entities(thing).at(0).container, "w2");
  mesh.Step(5);
  EXPECT_THAT(seen, ElementsAre(10));
}

TEST(GhostTest, ARuntimeContainerSeesAndIsSeenAsItComesAndGoes) {
  Onlookers onlookers([](Seeder& seeder, Kind<Thing> thing) {
    for (const double x : {39.0, 41.0}) seeder.Spawn(thing, {x, 0, 50});
    for (const double x : {38.0, 42.0}) seeder.Sleep(*seeder.Spawn(thing, {x, 0, 50}));
  });
  const auto expect_all_seen = [&] {
    for (const double x : {39, 41}) EXPECT_THAT(onlookers.seen[x], ElementsAre(38, 39, 41, 42));
  };
  Mesh mesh = SplitFields(onlookers.game);
  onlookers.edit = [](Container& container) {
    EXPECT_TRUE(container.AddContainer("camp", {{50, 0, 50}, {20, 20, 20}}));
  };
  ASSERT_TRUE(mesh.RunUntil([&] { return mesh.Containers().size() == 3; }, 10));
  mesh.Step(10);
  onlookers.SplitAt(40, mesh);
  expect_all_seen();

  onlookers.edit = [](Container& container) { container.RemoveContainer("camp"); };
  ASSERT_TRUE(mesh.RunUntil([&] { return mesh.Containers().size() == 2; }, 30));
  mesh.Step(5);
  expect_all_seen();
}

constexpr const char* kPatchwork = R"(
[world]
tick_hz = 20
ghost_band_margin = 3
[grid]
origin = [0, -5, 0]
cell_size = [12, 10, 12]
cells = [4, 1, 3]
[[container]]
id = "yard"
center = [20, 0, 16]
size = [14, 8, 10]
yaw = 30
)";

constexpr const char* kIsland = R"(
[[container]]
id = "island"
center = [62, 0, 10]
size = [6, 6, 6]
)";

// They wander and leap, also outside every box, and fall asleep and wake, and note all they see.
struct Crowd {
  using Seen = std::vector<std::tuple<EntityId, double, double, std::uint64_t>>;

  explicit Crowd(std::uint64_t seed) {
    game.OnSeed([this, seed](Seeder& seeder) {
      Random random(seed);
      for (int made = 0; made < 150; ++made)
        seeder.Spawn(made < 4 ? giant : walker, Anywhere(random));
    });
    game.OnTick([this](Container& container) {
      for (const Kind<Thing> kind : {walker, giant}) {
        for (const auto entity : container.Entities(kind)) Act(container, entity);
      }
    });
  }

  static Vec3 Anywhere(Random& random) {
    return {random.Uniform(-8, 68), 0, random.Uniform(-8, 44)};
  }

  void Act(Container& container, Entity<Thing> entity) {
    Seen& seen = log[{container.tick(), entity.id}];
    for (const Kind<Thing> kind : {walker, giant}) {
      container.ForEachNear(kind, entity.position, 3, [&](const Neighbour<Thing>& other) {
        seen.emplace_back(other.id, other.position.x, other.position.z, other.state.ticks);
      });
    }
    std::ranges::sort(seen);
    // There are no ghosts until every worker has run a tick and learnt who its neighbours are.
    if (container.tick() < Tick{3}) return seen.clear();
    Random random = container.RandomFor(entity.id);
    ++entity.state.ticks;
    entity.position += {random.Uniform(-1.5, 1.5), 0, random.Uniform(-1.5, 1.5)};
    if (random.Chance(0.02)) entity.position = Anywhere(random);
    if (random.Chance(0.002)) container.Despawn(entity.id);
    if (random.Chance(0.05))
      container.Sleep(entity.id, {random.Uniform(0, 2), random.Uniform(0, 3)});
  }

  Game game;
  Kind<Thing> walker = game.AddKind<Thing>("walker");
  Kind<Thing> giant = game.AddKind<Thing>("giant", {.extent = 9, .wakes_sleepers = true});
  std::map<std::pair<Tick, EntityId>, Seen> log;
};

TEST(GhostTest, QueriesWithinTheBandFindTheSameOnFourWorkersAsOnOneWhileContainersMove) {
  constexpr Tick kEnd{120};
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const std::string world = std::string(kPatchwork) + (seed % 2 == 0 ? kIsland : "");
    Crowd alone(seed);
    Mesh(alone.game, {.world = world, .workers = 1}).StepTo(kEnd);
    Crowd split(seed);
    Mesh mesh(split.game, {.world = world, .workers = 4, .seed = seed});
    const std::vector<std::string> containers = mesh.Containers();
    Random random(seed);
    int moves = 0;
    for (; mesh.tick() < kEnd; mesh.Step()) {
      for (int tries = 0; tries < 2; ++tries) {
        const std::string& container = containers[random.Below(containers.size())];
        moves += mesh.StartMove(container, mesh.Workers()[random.Below(4)]) ? 1 : 0;
      }
    }
    EXPECT_GT(moves, 50);
    for (const auto& [query, seen] : alone.log) {
      ASSERT_EQ(split.log[query], seen)
          << "seed " << seed << ", tick " << Raw(query.first) << ", entity " << Raw(query.second);
    }
    EXPECT_EQ(split.log.size(), alone.log.size());
  }
}

}  // namespace
}  // namespace tessera
