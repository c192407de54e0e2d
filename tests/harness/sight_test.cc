// What entities see: sleepers, riders, and the ghosts of other workers' entities.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera {
namespace {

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

}  // namespace
}  // namespace tessera
