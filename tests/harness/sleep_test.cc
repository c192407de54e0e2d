// Sleep, timers and tick intervals.
#include <map>

#include "tests/harness/puppets.h"

namespace tessera {
namespace {

class SleepTest : public PuppetTest {
 protected:
  void StartOne(const Vec3& position = {50, 0, 50}) {
    Start([=, this](Seeder& seeder) { id = *seeder.Spawn(bear, position); });
  }

  void Sleep(const WakeOn& wake) {
    Do(bear, id, [&](Container& container, Entity<Body>) { container.Sleep(id, wake); });
  }

  Kind<Body> bear = AddKind("bear");
  EntityId id{};
};

TEST_F(SleepTest, ASleeperTakesNoPartUntilItIsWoken) {
  StartOne();
  Sleep({});
  const int age = Get(bear, id).state.age;
  mesh().Step(30);
  EXPECT_TRUE(Get(bear, id).asleep);
  script = [&](Container& container) { container.Wake(id); };
  mesh().Step(2);
  EXPECT_EQ(Get(bear, id).state.age, age + 1);
}

TEST_F(SleepTest, ATimerRingsOnItsTickThroughAMoveACrashAndARestart) {
  StartOne();
  Sleep({.seconds = 30});
  const Tick due{Raw(mesh().tick()) + 300};
  mesh().Move("cell_0_0_0", "w2");
  mesh().Step(20);
  mesh().Kill("w2");
  mesh().Restart();
  mesh().StepTo(Tick{Raw(due) - 1});
  const int age = Get(bear, id).state.age;
  EXPECT_TRUE(Get(bear, id).asleep);
  mesh().Step();
  EXPECT_EQ(Get(bear, id).state.age, age + 1);
}

TEST_F(SleepTest, ASecondSleepReplacesTheTimer) {
  StartOne();
  Sleep({.seconds = 1});
  script = [&](Container& container) { container.Sleep(id, {.seconds = 100}); };
  mesh().Step();
  script = nullptr;
  mesh().Step(50);
  EXPECT_TRUE(Get(bear, id).asleep);
}

TEST_F(SleepTest, OneThatFallsAsleepAsItCrossesASeamSleepsOnTheOtherSide) {
  StartOne({99, 0, 50});
  Do(bear, id, [&](Container& container, Entity<Body> entity) {
    entity.position.x = 110;
    container.Sleep(id, {.seconds = 0.5});
  });
  EXPECT_EQ(Get(bear, id).worker, "w2");
  mesh().Step(4);
  EXPECT_TRUE(Get(bear, id).asleep);
  mesh().Step();
  EXPECT_FALSE(Get(bear, id).asleep);
}

TEST_F(SleepTest, ALeaseMovesUnderSleepersWhoStaySavedAndCanBeDespawned) {
  Start([&](Seeder& seeder) {
    for (int i = 0; i < 50; ++i) seeder.Sleep(id = *seeder.Spawn(bear, {1.0 + i, 0, 50}));
  });
  mesh().Move("cell_0_0_0", "w2");
  script = [&](Container& container) { container.Despawn(id); };
  mesh().Step(20);
  mesh().Kill("w2");
  const auto bears = mesh().Entities(bear);
  EXPECT_EQ(bears.size(), 49);
  for (const auto& each : bears) EXPECT_TRUE(each.asleep && each.state.age == 0);
}

TEST_F(SleepTest, EntitiesWithATickIntervalTakeEvenTurnsWhereverTheyGo) {
  const Kind<Body> snail = AddKind("snail", {.tick_interval = 4});
  Start([&](Seeder& seeder) {
    for (int i = 0; i < 40; ++i) seeder.Spawn(snail, {1.0 + i, 0, 50}, {.velocity = {20, 0, 0}});
  });
  std::map<Tick, std::size_t> turns;
  script = [&](Container& container) {
    turns[container.tick()] += container.Entities(snail).size();
  };
  mesh().StepTo(Tick{120});
  for (const auto& [tick, count] : turns) EXPECT_EQ(count, 10) << Raw(tick);
  EXPECT_THAT(mesh().Entities(snail).at(0).position, IsAt(Vec3{241, 0, 50}));
  for (const auto& each : mesh().Entities(snail)) EXPECT_EQ(each.state.age, 30);
}

}  // namespace
}  // namespace tessera
