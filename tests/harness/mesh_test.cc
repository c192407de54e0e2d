// The harness itself.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <map>
#include <set>
#include <tuple>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera {
namespace {

using ::testing::ElementsAre;
using testing::Error;
using ::testing::HasSubstr;
using testing::Mesh;
using ::testing::ThrowsMessage;

constexpr const char* kMeadow = R"(
[world]
name = "meadow"
tick_hz = 20
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 10]
cells = [4, 1, 2]
)";

struct Sheep {
  std::uint64_t age = 0;
  std::uint64_t sum_of_ticks = 0;
};

// Sheep that leap about, so that some cross a seam in every tick.
struct Flock {
  Flock() {
    game.OnSeed([sheep = sheep, size = size](Seeder& seeder) {
      for (int i = 0; i < *size; ++i) seeder.Spawn(sheep, {i % 40 + 0.5, 0, i % 20 + 0.5});
    });
    game.OnTick([sheep = sheep, lifetime = lifetime](Container& container) {
      for (auto [id, position, state] : container.Entities(sheep)) {
        Random random = container.RandomFor(id);
        position.x = std::clamp(position.x + random.Uniform(-6, 6), 0.0, 40.0);
        position.z = std::clamp(position.z + random.Uniform(-6, 6), 0.0, 20.0);
        state.sum_of_ticks += Raw(container.tick());
        if (static_cast<int>(++state.age) == *lifetime) container.Despawn(id);
      }
    });
  }

  Game game;
  Kind<Sheep> sheep = game.AddKind<Sheep>("sheep");
  Setting<int> size = game.AddSetting<int>("flock", 50);
  Setting<int> lifetime = game.AddSetting<int>("lifetime", 0);
};

class MeshTest : public ::testing::Test, protected Flock {
 protected:
  // All that should not depend on the workers.
  auto Snapshot(const Mesh& mesh) const {
    std::vector<std::tuple<EntityId, double, double, std::uint64_t, std::string>> rows;
    for (const auto& entity : mesh.Entities(sheep)) {
      rows.emplace_back(entity.id, entity.position.x, entity.position.z, entity.state.sum_of_ticks,
                        entity.container);
    }
    return rows;
  }

  auto SnapshotOfOneWorkerAt(Tick tick) const {
    Mesh alone(game, {.world = kMeadow, .workers = 1});
    alone.StepTo(tick);
    return Snapshot(alone);
  }
};

auto FailsWith(const std::string& text) { return ThrowsMessage<Error>(HasSubstr(text)); }

TEST_F(MeshTest, StartsSeededAtTickZeroWithEveryWorkerInUse) {
  const Mesh mesh(game, {.world = kMeadow, .settings = {"game.flock=30"}, .workers = 4});
  EXPECT_EQ(mesh.tick(), Tick{0});
  EXPECT_THAT(mesh.Workers(), ElementsAre("w1", "w2", "w3", "w4"));
  EXPECT_EQ(mesh.Containers().size(), 8);
  EXPECT_EQ(mesh.SavedEntities(sheep).size(), 30);
  ASSERT_EQ(mesh.Entities(sheep).size(), 30);
  std::set<std::string> workers;
  for (const auto& entity : mesh.Entities(sheep)) {
    EXPECT_EQ(entity.state.age, 0);
    EXPECT_EQ(entity.worker, mesh.OwnerOf(entity.container));
  }
  for (const std::string& container : mesh.Containers()) workers.insert(mesh.OwnerOf(container));
  EXPECT_EQ(workers.size(), 4);
}

TEST_F(MeshTest, AGameIsInTheSameStateOnOneWorkerAndOnFourAfterEveryTick) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    Mesh one(game, {.world = kMeadow, .workers = 1});
    Mesh four(game, {.world = kMeadow, .workers = 4, .seed = seed});
    for (int tick = 1; tick <= 50; ++tick) {
      one.Step();
      four.Step();
      ASSERT_EQ(Snapshot(four), Snapshot(one)) << "seed " << seed << ", tick " << tick;
    }
    EXPECT_EQ(four.Entities(sheep).at(0).state.sum_of_ticks, 50 * 51 / 2);
  }
}

TEST_F(MeshTest, AnEntityThatEndsJustAfterCrossingIsNotListed) {
  Mesh mesh(game, {.world = kMeadow, .settings = {"game.lifetime=5"}, .workers = 4});
  mesh.Step(4);
  const EntityId id = mesh.Entities(sheep).at(0).id;
  EXPECT_TRUE(mesh.Find(sheep, id).has_value());
  mesh.Step();
  EXPECT_TRUE(mesh.Entities(sheep).empty());
  EXPECT_FALSE(mesh.Find(sheep, id).has_value());
}

TEST_F(MeshTest, RunUntilStopsAtTheFirstTickThatWillDoOrGivesUp) {
  Mesh mesh(game, {.world = kMeadow});
  EXPECT_TRUE(mesh.RunUntil([&] { return mesh.Entities<Sheep>("sheep")[0].state.age == 7; }));
  EXPECT_EQ(mesh.tick(), Tick{7});
  EXPECT_FALSE(mesh.RunUntil([] { return false; }, 3));
  EXPECT_EQ(mesh.tick(), Tick{10});
}

TEST_F(MeshTest, MovesAndDrainsLoseNothing) {
  Mesh mesh(game, {.world = kMeadow, .workers = 2});
  EXPECT_EQ(mesh.AddWorker(), "w3");
  mesh.Move("cell_1_0_1", "w3");
  EXPECT_EQ(mesh.OwnerOf("cell_1_0_1"), "w3");
  EXPECT_TRUE(mesh.StartMove("cell_0_0_0", "w3"));
  EXPECT_FALSE(mesh.StartMove("cell_0_0_0", "w2"));
  for (int tick = 0; tick < 5; ++tick, mesh.Step()) ASSERT_EQ(mesh.Entities(sheep).size(), 50);
  mesh.Drain("w1");
  EXPECT_THAT(mesh.Workers(), ElementsAre("w2", "w3"));
  EXPECT_EQ(mesh.Entities(sheep).size(), 50);
}

TEST_F(MeshTest, AKillRollsBackToTheLastSave) {
  for (const int workers : {1, 4}) {
    Mesh mesh(game, {.world = kMeadow, .workers = workers});
    mesh.Step(30);
    EXPECT_EQ(mesh.SavedEntities(sheep).at(0).state.age, 20);
    mesh.Kill("w1");
    EXPECT_EQ(std::ssize(mesh.Workers()), workers);
    ASSERT_EQ(mesh.Entities(sheep).size(), 50);
    std::uint64_t most_ticks_lost = 0;
    for (const auto& entity : mesh.Entities(sheep)) {
      EXPECT_GE(entity.state.age, 20);
      most_ticks_lost = std::max(most_ticks_lost, Raw(mesh.tick()) - entity.state.age);
    }
    EXPECT_GE(most_ticks_lost, 10);
  }
}

TEST_F(MeshTest, ARestartMissesNoTick) {
  Mesh mesh(game, {.world = kMeadow, .workers = 4});
  mesh.Step(13);
  mesh.Restart();
  EXPECT_EQ(mesh.tick(), Tick{13});
  mesh.Step(13);
  EXPECT_EQ(Snapshot(mesh), SnapshotOfOneWorkerAt(Tick{26}));
}

TEST_F(MeshTest, ANewBuildOpensTheOldWorld) {
  Mesh mesh(game, {.world = kMeadow});
  mesh.Step(3);
  Game next;
  const auto ages = next.AddKind<int>(
      "sheep", {.version = 2, .migrate = [](const OldState& old) -> std::optional<int> {
                  return old.As<Sheep>().value_or(Sheep()).age;
                }});
  mesh.Restart(next);
  EXPECT_EQ(mesh.Entities(ages).at(49).state, 3);
  EXPECT_EQ(mesh.SavedEntities(ages).at(49).state, 3);
}

TEST_F(MeshTest, TheWorldStandsStillForContentThatEachWorkerLoadsOnAnotherThread) {
  int games = 0;
  const auto make_game = [&] {
    ++games;
    Game own = game;
    const auto loads = std::make_shared<std::map<std::string, std::future<void>>>();
    own.OnPrepare([loads](const ContainerInfo& info, const Ready& ready) {
      (*loads)[info.id] = std::async(std::launch::async, [ready] { ready.Signal(); });
    });
    own.OnRelease([loads](const ContainerInfo& info) { EXPECT_EQ(loads->erase(info.id), 1); });
    return own;
  };
  Mesh mesh(make_game, {.world = kMeadow, .workers = 3});
  mesh.Step(10);
  EXPECT_EQ(games, 3);
  EXPECT_EQ(Snapshot(mesh), SnapshotOfOneWorkerAt(Tick{10}));
}

TEST_F(MeshTest, ShowsWhatOperatorsSee) {
  Mesh mesh(game, {.world = kMeadow});
  mesh.Step(20);
  EXPECT_THAT(mesh.Telemetry("w2"), HasSubstr(R"("worker":"w2")"));
  EXPECT_THAT(mesh.State(), HasSubstr(R"("phase":"running")"));
}

TEST_F(MeshTest, TheBalancerRunsOnlyIfAskedFor) {
  const auto is_given_work = [&](std::vector<std::string> settings) {
    Mesh mesh(game, {.world = kMeadow, .settings = std::move(settings), .workers = 1});
    mesh.AddWorker();
    const auto on_newcomer = [&](const std::string& id) { return mesh.OwnerOf(id) == "w2"; };
    return mesh.RunUntil([&] { return std::ranges::any_of(mesh.Containers(), on_newcomer); }, 400);
  };
  EXPECT_FALSE(is_given_work({}));
  EXPECT_TRUE(is_given_work({"planner.max_moves=4"}));
}

TEST_F(MeshTest, AMeshThatCannotStartSaysWhy) {
  const auto start = [&](const testing::MeshOptions& options) {
    return [this, options] { const Mesh mesh(game, options); };
  };
  EXPECT_THAT(start({}), FailsWith("world_file"));
  EXPECT_THAT(start({.world = "[wrold]"}), FailsWith("wrold"));
  EXPECT_THAT(start({.world_file = "absent.toml"}), FailsWith("absent.toml"));
  EXPECT_THAT(start({.world = kMeadow, .workers = 0}), FailsWith("workers"));
  EXPECT_THAT(start({.world = kMeadow, .settings = {"game.flok=1"}}), FailsWith("flok"));
  EXPECT_THAT(start({.world = kMeadow, .settings = {"planner.policy=odd"}}), FailsWith("policy"));
  game.OnPrepare([](const ContainerInfo&, const Ready&) {});
  for (const int patience_ms : {0, 1}) {
    const std::chrono::milliseconds patience(patience_ms);
    EXPECT_THAT(start({.world = kMeadow, .prepare_patience = patience}), FailsWith("OnPrepare"));
  }
  game.AddKind<Sheep>("sheep");
  EXPECT_THAT(start({.world = kMeadow}), FailsWith("sheep"));
}

TEST_F(MeshTest, AWrongRequestSaysWhyAndDoesNoHarm) {
  Mesh mesh(game, {.world = kMeadow, .workers = 1});
  mesh.Step();
  EXPECT_THAT([&] { mesh.Move("cel_0_0_0", "w1"); }, FailsWith("cell_0_0_0"));
  EXPECT_THAT([&] { mesh.Kill("w7"); }, FailsWith("only w1"));
  EXPECT_THAT([&] { mesh.Drain("w1"); }, FailsWith("no other worker"));
  EXPECT_THAT([&] { mesh.StepTo(Tick{0}); }, FailsWith("past"));
  EXPECT_THAT([&] { mesh.Entities<Sheep>("shep"); }, FailsWith("did you mean"));
  EXPECT_THAT([&] { mesh.Entities<char>("sheep"); }, FailsWith("16 bytes"));
  mesh.Step();
  EXPECT_EQ(mesh.Entities(sheep).at(0).state.age, 2);
}

}  // namespace
}  // namespace tessera
