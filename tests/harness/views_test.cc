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

}  // namespace
}  // namespace tessera::fair
