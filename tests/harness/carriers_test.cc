// Carried containers.
#include "tests/harness/puppets.h"

namespace tessera {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class CarrierTest : public PuppetTest {
 protected:
  void Launch(Kind<Body> kind, EntityId id, const Body& body) {
    Do(kind, id, [&](Container&, Entity<Body> entity) {
      entity.state.velocity = body.velocity;
      entity.state.spin = body.spin;
    });
  }

  // A person in a cart on a ship, all at rest.
  void StartNested(const Vec3& position, testing::MeshOptions options = {}) {
    Start(
        [=, this](Seeder& seeder) {
          ship_id = *seeder.Spawn(ship, position);
          cart_id = *seeder.Spawn(cart, position + Vec3{5, 0, 0});
          person_id = *seeder.Spawn(person, position + Vec3{5, 0, 1});
        },
        std::move(options));
    mesh().Step(3);
  }

  void ExpectNested() {
    EXPECT_EQ(Get(cart, cart_id).carrier, ship_id);
    EXPECT_EQ(Get(person, person_id).carrier, cart_id);
    EXPECT_THAT(Get(person, person_id).position, IsAt(Get(ship, ship_id).position + Vec3{5, 0, 1}));
  }

  Kind<Body> person = AddKind("person", {.on_turn = [](Body& body, const Quaternion& turn) {
                                body.velocity = Rotate(turn, body.velocity);
                              }});
  Kind<Body> cart = AddKind("cart", {.deck = Deck{.name = "bed", .size = {2, 2, 3}}});
  Kind<Body> ship = AddKind(
      "ship", {.deck = Deck{.size = {20, 6, 10}, .rooms = {{"cabin", {-7, 0, 0}, {4, 4, 4}}}}});
  EntityId person_id{};
  EntityId cart_id{};
  EntityId ship_id{};
};

TEST_F(CarrierTest, ARiderInACartOnAShipMissesNoTickAtSeams) {
  StartNested({50, 0, 50}, {.workers = 3});
  Launch(ship, ship_id, {.velocity = {70, 0, 0}});
  for (int tick = 0; tick < 45; ++tick) {
    mesh().Step();
    ExpectNested();
    EXPECT_EQ(Get(person, person_id).state.age, Raw(mesh().tick()));
    EXPECT_EQ(Get(person, person_id).worker, Get(ship, ship_id).worker);
  }
  EXPECT_EQ(Get(ship, ship_id).container, "cell_3_0_0");
}

TEST_F(CarrierTest, RidersTurnWithTheirShip) {
  StartNested({50, 0, 50});
  Do(ship, ship_id, [](Container&, Entity<Body> entity) { entity.state.yaw = 90; });
  EXPECT_THAT(Get(person, person_id).position, IsAt(Vec3{51, 0, 45}));
  Do(person, person_id, [&](Container& bed, Entity<Body> entity) {
    EXPECT_EQ(bed.id(), "bed#" + std::to_string(Raw(cart_id)));
    EXPECT_EQ(bed.carrier(), cart_id);
    EXPECT_THAT(entity.position, IsAt(Vec3{0, 0, 1}));
    EXPECT_THAT(bed.frame().ToWorld(entity.position), IsAt(Vec3{51, 0, 45}));
    std::vector<Vec3> ships;
    bed.ForEachNear(ship, entity.position, 10,
                    [&](const Neighbour<Body>& other) { ships.push_back(other.position); });
    EXPECT_THAT(ships, ::testing::ElementsAre(IsAt(Vec3{-5, 0, 0})));
  });
}

TEST_F(CarrierTest, OneWhoBoardsOnTheTickThatTheShipCrossesGoesWithIt) {
  Start([&](Seeder& seeder) {
    ship_id = *seeder.Spawn(ship, {99, 0, 50});
    person_id = *seeder.Spawn(person, {95, 0, 70});
  });
  Do(ship, ship_id, [&](Container& container, Entity<Body> entity) {
    entity.position.x = 130;
    container.Find(person, person_id)->position = {96, 0, 52};
  });
  EXPECT_EQ(Get(person, person_id).carrier, ship_id);
  EXPECT_EQ(Get(person, person_id).worker, "w2");
  EXPECT_THAT(Get(person, person_id).position, IsAt(Vec3{127, 0, 52}));
}

TEST_F(CarrierTest, TwoOverlappingShipsBoardNeitherTheOther) {
  Start([&](Seeder& seeder) {
    ship_id = *seeder.Spawn(ship, {99, 0, 50});
    seeder.Spawn(ship, {101, 0, 50});
    seeder.Spawn(ship, {98, 0, 50});
    person_id = *seeder.Spawn(person, {97, 0, 50});
  });
  mesh().Step(10);
  for (const auto& each : mesh().Entities(ship)) EXPECT_EQ(each.carrier, EntityId{});
  EXPECT_EQ(Get(person, person_id).carrier, ship_id);
}

TEST_F(CarrierTest, AWalkerKeepsItsCourseAcrossADeckAndItsCabin) {
  Start([&](Seeder& seeder) {
    ship_id = *seeder.Spawn(ship, {50, 0, 50}, {.yaw = 90});
    person_id = *seeder.Spawn(person, {50, 0, 30});
  });
  Launch(person, person_id, {.velocity = {0, 0, 5}});
  std::vector<std::string> visited;
  script = [&](Container& container) {
    const bool here = container.Find(person, person_id).has_value();
    if (here && (visited.empty() || visited.back() != container.name())) {
      visited.push_back(container.name());
    }
  };
  mesh().Step(80);
  EXPECT_THAT(visited, ::testing::ElementsAre("cell_0_0_0", "deck", "cabin", "deck", "cell_0_0_0"));
  EXPECT_THAT(Get(person, person_id).position, IsAt(Vec3{50, 0, 70}));
}

TEST_F(CarrierTest, TheRidersOfADespawnedShipArePutDownWithTheirOwn) {
  StartNested({50, 0, 50});
  Do(ship, ship_id,
     [](Container& container, Entity<Body> entity) { container.Despawn(entity.id); });
  EXPECT_EQ(Get(cart, cart_id).carrier, EntityId{});
  EXPECT_EQ(Get(person, person_id).carrier, cart_id);
  EXPECT_THAT(Get(person, person_id).position, IsAt(Vec3{55, 0, 51}));
}

TEST_F(CarrierTest, RidersOutlastMovesCrashesAndRestartsAsleepOrAwake) {
  StartNested({50, 0, 50});
  Do(person, person_id, [](Container& bed, Entity<Body> entity) { bed.Sleep(entity.id); });
  Launch(ship, ship_id, {.velocity = {9, 0, 0}});
  mesh().Move("cell_0_0_0", "w2");
  ExpectNested();
  mesh().Step(60);
  EXPECT_THAT(mesh().SavedEntities(person).at(0).position,
              IsAt(mesh().SavedEntities(ship).at(0).position + Vec3{5, 0, 1}));
  mesh().Kill(Get(ship, ship_id).worker);
  ExpectNested();
  mesh().Restart();
  ExpectNested();
  EXPECT_TRUE(Get(person, person_id).asleep);
}

TEST_F(CarrierTest, RidersWaitAboardWhileNoBuildCanReadTheirShip) {
  StartNested({50, 0, 50});
  Game without_ships;
  without_ships.AddKind<Body>("person");
  without_ships.AddKind<Body>("cart", {.deck = Deck{.name = "bed", .size = {2, 2, 3}}});
  mesh().Restart(without_ships);
  mesh().Step(20);
  mesh().Restart(game);
  ExpectNested();
}

TEST_F(CarrierTest, WhatIsSpawnedAboardAndMayNotRideIsPutDown) {
  const Kind<Body> shot = AddKind("shot", {.rides = false});
  StartNested({50, 0, 50});
  Do(person, person_id, [&](Container& bed, Entity<Body>) {
    bed.Spawn(shot, {0, 0, 0});
    bed.Spawn(ship, {0, 0, 0});
  });
  EXPECT_EQ(mesh().Entities(shot).at(0).carrier, EntityId{});
  EXPECT_THAT(mesh().Entities(shot).at(0).position, IsAt(Vec3{55, 0, 50}));
  for (const auto& each : mesh().Entities(ship)) EXPECT_EQ(each.carrier, EntityId{});
}

TEST_F(CarrierTest, ATeleportTakesTheRidersAlong) {
  StartNested({50, 0, 50});
  Do(ship, ship_id, [](Container& container, Entity<Body> entity) {
    EXPECT_TRUE(container.Teleport(entity.id, {{350, 0, 20}}));
  });
  ASSERT_TRUE(mesh().RunUntil([&] { return Get(ship, ship_id).container == "cell_3_0_0"; }, 3));
  ExpectNested();
}

TEST_F(CarrierTest, TelemetryDescribesEachDeckAndRoom) {
  StartNested({50, 0, 50});
  Launch(ship, ship_id, {.velocity = {0, 0, 2}});
  mesh().Step(20);
  const std::string id = std::to_string(Raw(ship_id));
  EXPECT_THAT(
      mesh().Telemetry("w1"),
      AllOf(
          HasSubstr(
              R"("carried":[{"id":"deck#)" + id + R"(","carrier":")" + id +
              R"(","enclosing":"cell_0_0_0","depth":1,"pinned":false,"frame":true,"contents":1,)"),
          HasSubstr(R"("size":[20,6,10],"rotation":[0,0,0,1],)"),
          HasSubstr(R"("velocity":[0,0,2]},{"id":"cabin#)" + id),
          HasSubstr(R"("enclosing":"deck#)" + id + R"(","depth":2,"fixed":true,)"),
          HasSubstr(R"("scope":"","enclosing":"deck#)" + id + R"(","cost":1,)")));
}

TEST_F(CarrierTest, ARoomMustFitInItsDeck) {
  AddKind("raft", {.deck = Deck{.size = {2, 2, 2}, .rooms = {{"hut", {1, 0, 0}, {2, 2, 2}}}}});
  EXPECT_THAT([&] { Start([](Seeder&) {}); },
              ThrowsMessage<testing::Error>(HasSubstr(R"(room "hut" does not fit in its deck)")));
}

}  // namespace
}  // namespace tessera
