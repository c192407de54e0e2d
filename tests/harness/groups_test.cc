// Cohesion groups.
#include <set>

#include "tests/harness/puppets.h"

namespace tessera {
namespace {

using ::testing::HasSubstr;

class GroupTest : public PuppetTest {
 protected:
  void StartParty(const std::vector<double>& xs, double speed, testing::MeshOptions options = {}) {
    Start(
        [=, this](Seeder& seeder) {
          for (const double x : xs) {
            seeder.SetGroup(*seeder.Spawn(member, {x, 0, 50}, {.velocity = {speed, 0, 0}}), kParty);
          }
        },
        std::move(options));
  }

  std::set<std::string> WorkersOfParty() {
    std::set<std::string> workers;
    for (const auto& entity : mesh().Entities(member)) workers.insert(entity.worker);
    return workers;
  }

  static constexpr GroupId kParty{41};
  Kind<Body> member = AddKind("member");
};

TEST_F(GroupTest, CrossesSeamsInOneStepAndMissesNoTick) {
  StartParty({10, 20, 30}, 20);
  for (int tick = 0; tick < 150; ++tick) {
    mesh().Step();
    ASSERT_EQ(WorkersOfParty().size(), 1) << "tick " << tick;
  }
  for (const auto& entity : mesh().Entities(member)) {
    EXPECT_EQ(entity.container, "cell_3_0_0");
    EXPECT_EQ(entity.state.age, Raw(mesh().tick()));
  }
}

TEST_F(GroupTest, OneThatStaysAcrossASeamHasItsContainersBroughtTogether) {
  StartParty({90, 95}, 0, {.settings = {"planner.max_moves=8", "planner.tolerance=100"}});
  const EntityId scout = mesh().Entities(member)[1].id;
  Do(member, scout, [](Container&, Entity<Body> entity) { entity.position.x = 150; });
  ASSERT_TRUE(mesh().RunUntil([&] {
    EXPECT_EQ(WorkersOfParty().size(), 1);
    return Get(member, scout).container == "cell_1_0_0";
  }));
  EXPECT_EQ(mesh().OwnerOf("cell_0_0_0"), mesh().OwnerOf("cell_1_0_0"));
  mesh().Step(20);
  EXPECT_THAT(mesh().Telemetry(Get(member, scout).worker),
              HasSubstr(R"({"group":41,"members":2,"in":["cell_0_0_0","cell_1_0_0"]})"));
}

TEST_F(GroupTest, StaysWholeWhileItsContainersMoveAndThroughARestart) {
  StartParty({90, 95}, 0);
  mesh().Move("cell_1_0_0", "w1");
  Do(member, mesh().Entities(member)[1].id,
     [](Container&, Entity<Body> entity) { entity.position.x = 110; });
  mesh().Step(20);
  script = [&](Container& container) {
    for (const auto entity : container.Entities(member)) {
      EXPECT_EQ(container.GroupOf(entity.id), kParty);
    }
  };
  ASSERT_TRUE(mesh().StartMove("cell_0_0_0", "w2"));
  for (int tick = 0; tick < 10; ++tick) {
    mesh().Step();
    ASSERT_EQ(WorkersOfParty().size(), 1);
  }
  EXPECT_THAT(WorkersOfParty(), ::testing::ElementsAre("w2"));
  mesh().Restart();
  mesh().Step();
}

TEST_F(GroupTest, AMemberWhoLeavesItCrossesAlone) {
  StartParty({90, 95}, 0);
  const EntityId scout = mesh().Entities(member)[1].id;
  Do(member, scout, [](Container&, Entity<Body> entity) { entity.position.x = 150; });
  EXPECT_EQ(Get(member, scout).worker, "w1");
  Do(member, scout,
     [](Container& here, Entity<Body> entity) { here.SetGroup(entity.id, kNoGroup); });
  EXPECT_EQ(Get(member, scout).worker, "w2");
}

}  // namespace
}  // namespace tessera
