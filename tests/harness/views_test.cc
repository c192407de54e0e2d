// What a client sees of a whole mesh.
#include "tests/harness/fair.h"

namespace tessera::fair {
namespace {

TEST_F(PlayersTest, AViewConvergesOnTheTruthThoughMostFramesAreSkipped) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Client& slow = mesh_->Connect("omar");
  slow.SkipFrames(0.9);
  also_ = [&](Container& container) {
    Random random = container.RandomForContainer();
    if (container.name() == "west") {
      container.Spawn(sheep_, {random.Uniform(-9, 9), 0, 0}, {.speed = random.Uniform(-9, 9)});
    }
    for (auto [id, position, sheep] : container.Entities(sheep_)) {
      position.x += sheep.speed * container.dt();
      sheep.wool += random.Chance(0.1) ? 1 : 0;
      if (random.Chance(0.01)) container.Despawn(id);
    }
  };
  mesh_->Step(5 * kSecond);
  also_ = nullptr;
  mesh_->Step(4 * kSecond);
  for (const Client* client : {&ines, &slow}) {
    EXPECT_EQ(client->view().size(), mesh_->Entities(sheep_).size() + 2);
    for (const auto& sheep : mesh_->Entities(sheep_)) {
      const auto seen = client->view().Find(sheep.id, static_cast<double>(Raw(mesh_->tick())));
      ASSERT_TRUE(seen);
      EXPECT_LT(Length(seen->position - sheep.position), 0.06);
      EXPECT_EQ(seen->fields.Number("wool"), sheep.state.wool);
    }
  }
  EXPECT_LT(slow.frames() * 4, ines.frames());
}

TEST_F(PlayersTest, AnEntityNeverBlinksOutAsItChangesWorker) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Client& omar = mesh_->Connect("omar");
  omar.Send("walk", {{"speed", 20}});
  AwaitSight(ines, omar.character());
  AwaitSight(omar, omar.character());
  std::vector<std::string> workers;
  for (int tick = 0; tick < 4 * kSecond; ++tick) {
    if (tick == kSecond) {
      ASSERT_TRUE(mesh_->StartMove("east", "w3"));
    }
    mesh_->Step();
    ASSERT_TRUE(ines.view().Contains(omar.character()));
    ASSERT_TRUE(omar.view().Contains(omar.character()));
    workers.push_back(HeroOf("omar").worker);
  }
  for (const char* worker : {"w1", "w2", "w3"}) EXPECT_THAT(workers, ::testing::Contains(worker));
}

TEST_F(PlayersTest, AViewIsExactThroughASplitAndAMerge) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Once("ines", [&](Container& container, Session) {
    for (int made = 0; made < 10; ++made) {
      container.Spawn(sheep_, {-70.0 + 3 * made, 0, 0}, {.speed = 4});
    }
  });
  mesh_->Step(5);
  ASSERT_EQ(ines.view().size(), 11);
  also_ = [&](Container& container) {
    EXPECT_EQ(ines.view().size(), 11);
    for (auto [id, position, sheep] : container.Entities(sheep_)) {
      position.x += sheep.speed * container.dt();
    }
  };
  const auto expect_exact_after_a_second = [&] {
    mesh_->Step(kSecond);
    for (const auto& sheep : mesh_->Entities(sheep_)) {
      const auto seen = ines.view().Find(sheep.id, static_cast<double>(Raw(mesh_->tick())));
      EXPECT_LT(Length(seen.value().position - sheep.position), 0.05);
    }
  };
  mesh_->Split("west", "w3");
  expect_exact_after_a_second();
  mesh_->Merge("west");
  expect_exact_after_a_second();
}

TEST_F(PlayersTest, ARiderSeesItsCarrierHoweverLongThatIs) {
  const auto liner = game_.AddKind<Sheep>("liner", {.deck = Deck{.size = {900, 10, 10}}});
  game_.Replicate(liner);
  Start();
  Client& ines = mesh_->Connect("ines");
  EntityId ship{};
  Once("ines", [&](Container& container, Session session) {
    session.SetProfile(near_sighted_);
    ship = container.Spawn(liner, {-440, 0, 0}).value();
  });
  mesh_->Step(2 * kSecond);
  ASSERT_EQ(HeroOf("ines").carrier, ship);
  EXPECT_TRUE(ines.view().Contains(ship));
  EXPECT_EQ(ines.view().Find(ines.character(), 0).value().carrier, ship);
}

TEST_F(PlayersTest, TelemetryCountsWhatGatewaysAreSent) {
  Start();
  mesh_->Connect("ines", {.gateway = "g1"});
  also_ = [&](Container& container) {
    for (auto [id, position, hero] : container.Entities(heroes_)) {
      // Too far from the seam to have a ghost.
      position.x = -50;
      hero.level = ++hero.gold;
    }
  };
  mesh_->Step(3 * kSecond);
  // In each tick, the change of level takes 15 bytes, and the report of gold about 20.
  const std::string document = mesh_->Telemetry("w1");
  EXPECT_THAT(document, HasSubstr(R"("entriesSent":30,"entriesTotal":60,"bytesSent":450,)"));
  EXPECT_THAT(document, ::testing::ContainsRegex(R"("id":"g1","regions":[1-9][0-9]*,"foci":1,)"));
  EXPECT_THAT(document,
              ::testing::ContainsRegex(R"("bytesOut":450,"gatewayBytes":[5-7][0-9]{2}\})"));
  EXPECT_THAT(mesh_->Telemetry("w2"), HasSubstr(R"("bytesSent":0,)"));
}

}  // namespace
}  // namespace tessera::fair
