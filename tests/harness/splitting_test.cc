// What a game sees of splits and merges.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "tests/harness/puppets.h"

namespace tessera {
namespace {

// Everything that the game can tell of its entities, by the number that the seed gave each.
struct Wanderer {
  int number = 0;
  double speed = 0;
  int age = 0;
  int met = 0;
};
using Outcome = std::map<int, std::tuple<double, double, int, int, bool, bool>>;

class Fair {
 public:
  Fair() {
    game_.AllowSplitting();
    game_.OnSeed([this](Seeder& seeder) { Seed(seeder); });
    game_.OnTick([this](Container& container) { Tick(container); });
  }

  Outcome Run(const std::function<void(testing::Mesh&)>& meddle) {
    testing::Mesh mesh(game_, {.world = kWorld, .workers = 3});
    mesh.Step(5);
    meddle(mesh);
    mesh.StepTo(tessera::Tick{300});
    Outcome outcome;
    for (const Kind<Wanderer> kind : {walker_, member_, ship_}) {
      for (const auto& entity : mesh.Entities(kind)) {
        outcome[entity.state.number] = {entity.position.x, entity.position.z,
                                        entity.state.age,  entity.state.met,
                                        entity.asleep,     entity.carrier != EntityId{}};
      }
    }
    return outcome;
  }

 private:
  static constexpr const char* kWorld = R"(
[world]
tick_hz = 10
[grid]
origin = [0, -50, 0]
cell_size = [100, 100, 100]
cells = [1, 1, 1]
)";

  void Seed(Seeder& seeder) const {
    Random random(7);
    int number = 0;
    while (number < 120) {
      seeder.Spawn(walker_, {random.Uniform(0, 100), 0, random.Uniform(30, 100)},
                   {.number = ++number, .speed = random.Uniform(-4, 4)});
    }
    seeder.Spawn(ship_, {20, 0, 10}, {.number = ++number, .speed = 2});
    seeder.Spawn(walker_, {21, 0, 10}, {.number = ++number});
    for (const double x : {30, 32, 34}) {
      seeder.SetGroup(*seeder.Spawn(member_, {x, 0, 20}, {.number = ++number, .speed = 2}),
                      GroupId{1});
    }
  }

  void Tick(Container& container) const {
    for (const Kind<Wanderer> kind : {walker_, member_, ship_}) {
      for (auto [id, position, wanderer] : container.Entities(kind)) {
        int met = 0;
        container.ForEachNear(kind, position, 3, [&](const Neighbour<Wanderer>&) { ++met; });
        wanderer.met += met;
        position.x += wanderer.speed * container.dt();
        if (!container.carrier() && (position.x < 1 || position.x > 99)) {
          wanderer.speed = std::copysign(wanderer.speed, 50 - position.x);
        }
        if (++wanderer.age % 20 == 0 && wanderer.number % 3 == 0 && wanderer.number <= 120) {
          container.Sleep(id, {.seconds = 4});
        }
      }
    }
  }

  Game game_;
  Kind<Wanderer> walker_ = game_.AddKind<Wanderer>("walker");
  Kind<Wanderer> member_ = game_.AddKind<Wanderer>("member");
  Kind<Wanderer> ship_ = game_.AddKind<Wanderer>("ship", {.deck = Deck{.size = {6, 4, 6}}});
};

void ExpectTheSameOutcome(const std::function<void(testing::Mesh&)>& meddle) {
  const Outcome plain = Fair().Run([](testing::Mesh&) {});
  const Outcome meddled = Fair().Run(meddle);
  ASSERT_EQ(plain.size(), 125);
  ASSERT_EQ(meddled.size(), plain.size());
  for (const auto& [number, state] : plain) EXPECT_EQ(meddled.at(number), state) << number;
}

void SplitInFour(testing::Mesh& mesh) {
  mesh.Split(mesh.Split("cell_0_0_0", "w2"), "w3");
  mesh.Split("cell_0_0_0", "w3");
}

TEST(SplitOutcomeTest, IsTheSameAfterSplitsWithSleepersRidersAndGroups) {
  ExpectTheSameOutcome(SplitInFour);
}

TEST(SplitOutcomeTest, IsTheSameAfterRoundsOfSplitsAndMerges) {
  ExpectTheSameOutcome([](testing::Mesh& mesh) {
    for (int round = 0; round < 4; ++round) {
      SplitInFour(mesh);
      mesh.Step(37);
      mesh.Merge("cell_0_0_0");
      mesh.Step(20);
    }
  });
}

class SplittingTest : public PuppetTest {
 protected:
  void StartWithBodies(testing::MeshOptions options = {}) {
    game.AllowSplitting();
    Start(
        [this](Seeder& seeder) {
          for (const double x : {10, 60, 90}) seeder.Spawn(body, {x, 0, 50});
        },
        std::move(options));
  }

  bool IsOpen(const std::string& part) { return std::ranges::count(mesh().Containers(), part) > 0; }

  Kind<Body> body = AddKind("body");
};

TEST_F(SplittingTest, EachPartHasTheWholesIdentityAndOnlyOneIsFirst) {
  StartWithBodies();
  mesh().Split("cell_0_0_0", "w2");
  std::map<bool, double> part_centers;
  std::set<std::uint64_t> draws;
  script = [&](Container& container) {
    if (container.id() != "cell_0_0_0") return;
    EXPECT_EQ(container.name(), "cell_0_0_0");
    EXPECT_THAT(container.box().size, IsAt(Vec3{100, 100, 100}));
    EXPECT_THAT(container.part().size, IsAt(Vec3{50, 100, 100}));
    part_centers[container.is_first_part()] = container.part().center.x;
    draws.insert(container.RandomForContainer().Below(1'000'000'000));
  };
  mesh().Step();
  script = nullptr;
  EXPECT_EQ(part_centers, (std::map<bool, double>{{true, 25}, {false, 75}}));
  EXPECT_EQ(draws.size(), 2);
  EXPECT_THAT(mesh().State(), ::testing::HasSubstr(R"("whole":"cell_0_0_0")"));
}

TEST_F(SplittingTest, AWholeIsPreparedOnceForAllItsPartsOnAWorker) {
  // The hooks are also called as the mesh ends, after this function.
  static int wholes = 0;
  static int parts = 0;
  game.OnPrepare([&](const ContainerInfo& info, const Ready& ready) {
    wholes += info.id == "cell_0_0_0" ? 1 : 0;
    ready.Signal();
  });
  game.OnRelease([&](const ContainerInfo& info) { wholes -= info.id == "cell_0_0_0" ? 1 : 0; });
  game.OnPreparePart([&](const ContainerInfo&, const Ready& ready) {
    ++parts;
    ready.Signal();
  });
  game.OnReleasePart([&](const ContainerInfo&) { --parts; });
  StartWithBodies();
  mesh().Split(mesh().Split("cell_0_0_0", "w2"), "w2");
  EXPECT_EQ(std::pair(wholes, parts), std::pair(2, 2));
  mesh().Merge("cell_0_0_0");
  EXPECT_TRUE(mesh().RunUntil([&] { return wholes == 1 && parts == 0; }));
}

TEST_F(SplittingTest, AHoldInOnePartCoversThemAll) {
  StartWithBodies();
  const std::string part = mesh().Split("cell_0_0_0", "w2");
  script = [](Container& container) {
    if (!container.is_first_part()) container.Hold(10);
  };
  mesh().Step(20);
  EXPECT_FALSE(mesh().StartMove("cell_0_0_0", "w2"));
  EXPECT_FALSE(mesh().StartMove(part, "w1"));
}

TEST_F(SplittingTest, PartsSurviveACrashAndMergeUnderABuildThatDoesNotAllowThem) {
  StartWithBodies();
  const std::string part = mesh().Split("cell_0_0_0", "w2");
  mesh().Step(30);
  mesh().Kill("w2");
  EXPECT_EQ(mesh().Entities(body).back().container, part);

  Game older;
  const Kind<Body> old_body = older.AddKind<Body>("body");
  mesh().Restart(older);
  ASSERT_TRUE(mesh().RunUntil([&] { return !IsOpen(part); }));
  ASSERT_EQ(mesh().Entities(old_body).size(), 3);
  for (const auto& entity : mesh().Entities(old_body)) EXPECT_EQ(entity.container, "cell_0_0_0");
  EXPECT_THROW(mesh().Split("cell_0_0_0", "w2"), testing::Error);
}

TEST_F(SplittingTest, ASplitCellOfAnEndlessGridIsCreatedOnceAndRestsWhenNothingWantsIt) {
  const Kind<Body> deer = AddKind("deer", {.keeps_loaded = false});
  game.OnCreate([&](Container& container) {
    if (container.name() == "cell_0_0_0") container.Spawn(deer, {80, 0, 50});
  });
  StartWithBodies({.world = R"(
[world]
tick_hz = 10
[grid]
origin = [0, -50, 0]
cell_size = [100, 100, 100]
unbounded = true
[mesh]
idle_seconds = 1
)"});
  mesh().Step(10);
  const std::string part = mesh().Split("cell_0_0_0", "w2");
  mesh().Step(50);
  ASSERT_EQ(mesh().Entities(deer).size(), 1);
  EXPECT_EQ(mesh().Entities(deer)[0].container, part);

  script = [&](Container& container) {
    for (const Entity<Body> entity : container.Entities(body)) container.Despawn(entity.id);
  };
  ASSERT_TRUE(mesh().RunUntil([&] { return mesh().Entities(deer).empty() && !IsOpen(part); }));
  EXPECT_EQ(mesh().SavedEntities(deer).size(), 1);
}

}  // namespace
}  // namespace tessera
