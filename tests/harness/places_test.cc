// Scopes, teleports, portals, runtime containers and the unbounded grid.
#include <algorithm>
#include <map>

#include "tests/harness/puppets.h"

namespace tessera {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class ScopeTest : public PuppetTest {
 protected:
  void StartHeroes(int count, testing::MeshOptions options = {}) {
    game.OnCreate([this](Container& container) {
      ++created[container.scope().instance];
      if (container.name() == "hall") container.Spawn(rat, {52, 0, 50});
    });
    options.world = std::string(kStrip) + R"(
[mesh]
idle_seconds = 2
[[container]]
scope = "cellar"
id = "hall"
center = [50, 0, 50]
size = [20, 10, 20]
[[container]]
scope = "cellar"
id = "vault"
center = [70, 0, 50]
size = [20, 10, 20]
)";
    Start(
        [=, this](Seeder& seeder) {
          for (int i = 0; i < count; ++i) heroes.push_back(*seeder.Spawn(hero, kSpot));
          hatch = *seeder.Spawn(door, {10, 0, 10});
        },
        std::move(options));
  }

  void Send(EntityId id, const Place& to) {
    Do(hero, id, [&](Container& here, Entity<Body>) { EXPECT_TRUE(here.Teleport(id, to)); });
    const std::string label =
        to.scope.is_public() ? "" : to.scope.name + "/" + std::to_string(to.scope.instance);
    ASSERT_TRUE(mesh().RunUntil([&] { return Get(hero, id).scope == label; }, 20));
    mesh().Step(2);
  }

  void AwaitRetirement() {
    ASSERT_TRUE(mesh().RunUntil([&] { return mesh().Containers().size() == 4; }, 100));
  }

  PortalStatus Status() {
    PortalStatus status;
    Do(door, hatch, [&](Container& here, Entity<Body>) { status = here.PortalOf(hatch); });
    return status;
  }

  void OpenHatch(const Place& to) {
    Do(door, hatch, [&](Container& here, Entity<Body>) {
      EXPECT_TRUE(here.OpenPortal(hatch, {.name = "hatch", .to = to, .doorway = 2}));
    });
  }

  void AwaitOpen() {
    ASSERT_TRUE(mesh().RunUntil([&] { return Status().state == PortalState::kOpen; }, 200));
  }

  static constexpr Vec3 kSpot{50, 0, 50};
  static Place Cellar(std::uint64_t instance) { return {kSpot, {"cellar", instance}}; }

  Kind<Body> hero = AddKind("hero");
  Kind<Body> door = AddKind("door");
  Kind<Body> rat = AddKind("rat", {.keeps_loaded = false});
  std::vector<EntityId> heroes;
  EntityId hatch{};
  std::map<std::uint64_t, int> created;
};

TEST_F(ScopeTest, InstancesAreMadeOnDemandAndIsolatedAtEqualCoordinates) {
  StartHeroes(4);
  EXPECT_EQ(mesh().Containers().size(), 4);
  Send(heroes[0], Cellar(1));
  Send(heroes[1], Cellar(2));
  Send(heroes[2], Cellar(2));
  EXPECT_EQ(mesh().Containers().size(), 8);
  std::vector<int> company;
  for (const EntityId id : heroes) {
    Do(hero, id, [&](Container& here, Entity<Body>) {
      company.push_back(0);
      here.ForEachNear(hero, kSpot, 3, [&](const auto&) { ++company.back(); });
    });
  }
  EXPECT_THAT(company, ElementsAre(1, 2, 2, 1));
  EXPECT_THAT(created, ElementsAre(std::pair(1, 2), std::pair(2, 2)));
}

TEST_F(ScopeTest, AnEntitysIdNamesAnInstanceOfItsOwn) {
  StartHeroes(1);
  const Place own = Cellar(Raw(heroes[0]));
  Do(hero, heroes[0], [&](Container& here, Entity<Body> self) { here.Teleport(self.id, own); });
  mesh().Step(5);
  Do(hero, heroes[0], [&](Container& here, Entity<Body>) { EXPECT_EQ(here.scope(), own.scope); });
}

TEST_F(ScopeTest, AnIdleInstanceIsRetiredAndRestoredAsItWas) {
  StartHeroes(1);
  Send(heroes[0], Cellar(7));
  mesh().Step(100);
  const EntityId rat_id = mesh().Entities(rat).at(0).id;
  Send(heroes[0], {kSpot});
  AwaitRetirement();
  EXPECT_THAT(mesh().Entities(rat), IsEmpty());
  mesh().Restart();
  EXPECT_EQ(mesh().Containers().size(), 4);
  const int age = mesh().SavedEntities(rat).at(0).state.age;
  EXPECT_GT(age, 100);

  Send(heroes[0], Cellar(7));
  ASSERT_EQ(mesh().Entities(rat).size(), 1);
  EXPECT_THAT(Get(rat, rat_id).state.age,
              ::testing::AllOf(::testing::Gt(age), ::testing::Lt(age + 9)));
  EXPECT_EQ(created[7], 2);
}

TEST_F(ScopeTest, AnEmptiedInstanceIsCreatedAgainOnlyIfItWasForgotten) {
  StartHeroes(1);
  script = [&](Container& container) {
    for (const auto entity : container.Entities(rat)) container.Despawn(entity.id);
    if (container.scope().instance == 2) container.Forget();
  };
  for (int visit = 0; visit < 2; ++visit) {
    Send(heroes[0], Cellar(1));
    Send(heroes[0], Cellar(2));
    Send(heroes[0], {kSpot});
    AwaitRetirement();
  }
  EXPECT_THAT(created, ElementsAre(std::pair(1, 2), std::pair(2, 4)));
}

TEST_F(ScopeTest, AnInstanceIsNotCreatedAgainAfterAMoveOrACrash) {
  StartHeroes(1);
  Send(heroes[0], Cellar(1));
  const auto visitor = Get(hero, heroes[0]);
  mesh().Move(visitor.container, visitor.worker == "w1" ? "w2" : "w1");
  mesh().Step(20);
  mesh().Kill(Get(hero, heroes[0]).worker);
  mesh().Step(5);
  EXPECT_EQ(Get(hero, heroes[0]).scope, "cellar/1");
  EXPECT_EQ(mesh().Entities(rat).size(), 1);
  EXPECT_EQ(created[1], 2);
}

TEST_F(ScopeTest, ASleepersTimerBringsItsInstanceBack) {
  StartHeroes(1);
  Send(heroes[0], Cellar(1));
  Do(hero, heroes[0],
     [](Container& here, Entity<Body> self) { here.Sleep(self.id, {.seconds = 20}); });
  const Tick due{Raw(mesh().tick()) + 200};
  AwaitRetirement();
  mesh().StepTo(due);
  EXPECT_FALSE(Get(hero, heroes[0]).asleep);
}

TEST_F(ScopeTest, ATeleportWaitsForItsDestinationToBePrepared) {
  std::vector<Ready> loading;
  game.OnPrepare([&](const ContainerInfo& info, const Ready& ready) {
    info.scope.is_public() ? ready.Signal() : loading.push_back(ready);
  });
  StartHeroes(1, {.prepare_patience = {}});
  Do(hero, heroes[0], [&](Container& here, Entity<Body> self) {
    EXPECT_FALSE(here.Teleport(self.id, {kSpot, {"attic", 1}}));
    EXPECT_FALSE(here.Teleport(self.id, {{NAN, 0, 0}}));
    EXPECT_TRUE(here.Teleport(self.id, Cellar(1)));
  });
  mesh().Step(30);
  Do(hero, heroes[0], [](Container& here, Entity<Body> self) {
    EXPECT_TRUE(here.scope().is_public() && here.IsTeleporting(self.id));
  });
  for (const Ready& ready : loading) ready.Signal();
  mesh().Step(4);
  EXPECT_EQ(Get(hero, heroes[0]).scope, "cellar/1");
  EXPECT_EQ(Get(hero, heroes[0]).state.age, Raw(mesh().tick()));
}

TEST_F(ScopeTest, APortalSaysWhatItWaitsForAndThenOpensOnOneWorker) {
  std::vector<Ready> loading;
  game.OnPrepare([&](const ContainerInfo& info, const Ready& ready) {
    info.scope.is_public() ? ready.Signal() : loading.push_back(ready);
  });
  StartHeroes(1, {.workers = 3, .prepare_patience = {}});
  OpenHatch(Cellar(5));
  EXPECT_EQ(Status(), (PortalStatus{PortalState::kPreparing, PortalWait::kFarScopeActivating}));
  mesh().Step(20);
  EXPECT_THAT(
      mesh().Telemetry("w1"),
      HasSubstr(R"("portal":"hatch","state":"Preparing","wait":"FarWorkerContent","split":0,)"
                R"("in":["cell_0_0_0","rt_)"));
  Do(hero, heroes[0],
     [&](Container& here, Entity<Body> self) { EXPECT_FALSE(here.PassThrough(self.id, hatch)); });
  for (const Ready& ready : loading) ready.Signal();
  AwaitOpen();
  mesh().Step(100);
  Do(hero, heroes[0],
     [&](Container& here, Entity<Body> self) { EXPECT_TRUE(here.PassThrough(self.id, hatch)); });
  EXPECT_EQ(Get(hero, heroes[0]).scope, "cellar/5");
  EXPECT_EQ(Get(hero, heroes[0]).worker, "w1");
}

TEST_F(ScopeTest, APortalBringsItsSidesTogetherAgainAfterACrash) {
  StartHeroes(1, {.settings = {"planner.max_moves=8", "planner.tolerance=100"}, .workers = 3});
  OpenHatch({{150, 0, 50}});
  mesh().Step();
  EXPECT_EQ(Status(), (PortalStatus{PortalState::kPreparing, PortalWait::kFarWorkerHandshake}));
  AwaitOpen();
  EXPECT_EQ(mesh().OwnerOf("cell_0_0_0"), mesh().OwnerOf("cell_1_0_0"));
  mesh().Step(20);
  mesh().Kill(mesh().OwnerOf("cell_0_0_0"));
  AwaitOpen();
  EXPECT_EQ(mesh().OwnerOf("cell_0_0_0"), mesh().OwnerOf("cell_1_0_0"));
}

TEST_F(ScopeTest, APortalOpensAgainAfterARestartThoughBalancingIsOff) {
  StartHeroes(1, {.workers = 3});
  OpenHatch({{150, 0, 50}});
  AwaitOpen();
  mesh().Restart();
  AwaitOpen();
  EXPECT_EQ(mesh().OwnerOf("cell_0_0_0"), mesh().OwnerOf("cell_1_0_0"));
}

TEST_F(ScopeTest, APortalClosesOnlyOnceItsDoorwayIsClear) {
  StartHeroes(1);
  OpenHatch(Cellar(1));
  AwaitOpen();
  Do(hero, heroes[0], [&](Container& here, Entity<Body> self) {
    self.position = {11, 0, 10};
    here.ClosePortal(hatch);
  });
  EXPECT_EQ(Status(), (PortalStatus{PortalState::kClosing, PortalWait::kBandOccupied}));
  Do(hero, heroes[0], [](Container&, Entity<Body> self) { self.position = kSpot; });
  EXPECT_EQ(Status(), PortalStatus());
  AwaitRetirement();
}

class RuntimeContainerTest : public PuppetTest {
 protected:
  void Edit(const std::function<void(Container&)>& edit) {
    script = [&](Container& container) {
      if (container.id() == "cell_0_0_0") edit(container);
    };
    mesh().Step();
    script = nullptr;
  }

  // Returns its id.
  std::string AddCamp() {
    Edit([](Container& container) { EXPECT_TRUE(container.AddContainer("camp", kCamp)); });
    EXPECT_TRUE(mesh().RunUntil([&] { return mesh().Containers().size() == 5; }, 10));
    return mesh().Containers().back();
  }

  static constexpr ContainerBox kCamp{{50, 0, 50}, {20, 20, 20}};
  Kind<Body> walker = AddKind("walker");
};

TEST_F(RuntimeContainerTest, TakesTheEntitiesInsideItAndOutlastsARestart) {
  Start([&](Seeder& seeder) {
    seeder.Spawn(walker, kCamp.center);
    seeder.Sleep(*seeder.Spawn(walker, kCamp.center));
  });
  Edit([](Container& container) {
    EXPECT_FALSE(container.AddContainer("cell_1_0_0", kCamp));
    EXPECT_FALSE(container.AddContainer("caf\xe9", kCamp));
    container.RemoveContainer("caf\xe9");
    EXPECT_FALSE(container.AddContainer("flat", {{}, {1, 0, 1}}));
  });
  const std::string camp = AddCamp();
  EXPECT_THAT(camp, ::testing::StartsWith("rt_"));
  mesh().Step(3);
  mesh().Restart();
  for (const auto& entity : mesh().Entities(walker)) EXPECT_EQ(entity.container, camp);
}

TEST_F(RuntimeContainerTest, CanBeRemovedWhileHandoversIntoItAreInFlight) {
  Start([&](Seeder& seeder) {
    for (int i = 0; i < 60; ++i) seeder.Spawn(walker, {39.5 - i, 0, 50}, {.velocity = {10, 0, 0}});
    seeder.Sleep(*seeder.Spawn(walker, kCamp.center));
  });
  const std::string camp = AddCamp();
  mesh().Move(camp, "w2");
  mesh().Step(5);
  Edit([](Container& container) { container.RemoveContainer("camp"); });
  ASSERT_TRUE(mesh().RunUntil([&] { return mesh().Containers().size() == 4; }, 30));
  ASSERT_EQ(mesh().Entities(walker).size(), 61);
  for (const auto& entity : mesh().Entities(walker)) {
    EXPECT_NE(entity.container, camp);
    EXPECT_EQ(entity.state.age, entity.asleep ? 0 : Raw(mesh().tick()));
  }
  mesh().Restart();
  EXPECT_THAT(mesh().Containers(), Not(Contains(camp)));
  EXPECT_EQ(mesh().Entities(walker).size(), 61);
}

class UnboundedGridTest : public PuppetTest {
 protected:
  static constexpr const char* kPlain = R"(
[world]
tick_hz = 10
[grid]
origin = [0, -50, 0]
cell_size = [100, 100, 100]
unbounded = true
[mesh]
idle_seconds = 1
)";

  Kind<Body> scout = AddKind("scout");
  Kind<Body> deer = AddKind("deer", {.keeps_loaded = false});
  EntityId id{};
};

TEST_F(UnboundedGridTest, CellsAppearAheadAndAreSavedAndReleasedBehind) {
  game.OnCreate([&](Container& cell) { cell.Sleep(*cell.Spawn(deer, cell.box().center)); });
  Start([&](Seeder& seeder) { id = *seeder.Spawn(scout, {50, 0, 50}, {.velocity = {-25, 0, 0}}); },
        {.world = kPlain});
  std::size_t most = 0;
  script = [&](Container& cell) {
    for (const auto entity : cell.Entities(scout)) {
      EXPECT_LT(std::abs(entity.position.x - cell.box().center.x), 53);
    }
  };
  for (int tick = 0; tick < 400; ++tick) {
    mesh().Step();
    most = std::max(most, mesh().Containers().size());
  }
  EXPECT_LE(most, 3);
  Do(scout, id, [](Container& cell, Entity<Body> self) {
    EXPECT_EQ(cell.name(), "cell_-10_0_0");
    self.state.velocity.x = 25;
  });
  mesh().Step(400);
  EXPECT_EQ(Get(scout, id).state.age, Raw(mesh().tick()));
  EXPECT_EQ(mesh().SavedEntities(deer).size(), 11);
}

TEST_F(UnboundedGridTest, WildlifeAloneDoesNotKeepTheWorldRunning) {
  Start([&](Seeder& seeder) { seeder.Spawn(deer, {50, 0, 50}, {.velocity = {200, 0, 0}}); },
        {.world = kPlain});
  EXPECT_TRUE(mesh().RunUntil([&] { return mesh().Containers().empty(); }, 100));
  EXPECT_EQ(mesh().SavedEntities(deer).size(), 1);
}

TEST_F(UnboundedGridTest, AKindMayNotReachOverTooManyCells) {
  AddKind("mountain", {.extent = 801});
  EXPECT_THAT([&] { Start([](Seeder&) {}, {.world = kPlain}); },
              ::testing::ThrowsMessage<testing::Error>(HasSubstr("make the cells larger")));
}

TEST_F(UnboundedGridTest, AMillimetreStillCountsTenThousandKilometresOut) {
  constexpr Vec3 kFar{1e7 - 0.02, 0, -1e7 + 50};
  const Kind<Body> ship = AddKind("ship", {.deck = Deck{.size = {10, 10, 10}}});
  Start(
      [&](Seeder& seeder) {
        seeder.Spawn(ship, kFar, {.velocity = {0.01, 0, 0}, .yaw = 33});
        id = *seeder.Spawn(scout, kFar + Vec3{0, 0, 0.001});
      },
      {.world = kPlain, .settings = {"world.handover_hysteresis=0.001"}});
  mesh().StepTo(Tick{50});
  mesh().Restart();
  mesh().StepTo(Tick{100});
  EXPECT_THAT(Get(scout, id).position, IsAt(kFar + Vec3{0.1, 0, 0.001}));
  Do(ship, mesh().Entities(ship).at(0).id,
     [&](Container& cell, Entity<Body>) { EXPECT_EQ(cell.name(), "cell_100000_0_-100000"); });
}

}  // namespace
}  // namespace tessera
