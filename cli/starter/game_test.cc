// A testing::Mesh runs the real orchestrator, workers and gateways inside one test, in lockstep.
#include "game.h"

#include <gtest/gtest.h>

#include "tessera/testing.h"

namespace {

using tessera::testing::Client;
using tessera::testing::Mesh;

TEST(GameTest, APlayerWalksIntoAnotherContainer) {
  Mesh mesh(MakeGame(), {.world_file = "world.toml", .settings = {"game.sheep=20"}});
  Client& player = mesh.Connect("player");
  const auto self = [&] { return mesh.Find<Shepherd>("shepherd", player.character()).value(); };
  const std::string first_container = self().container;

  ASSERT_TRUE(player.Send("walk", {{"x", -1.0}}));
  ASSERT_TRUE(mesh.RunUntil([&] { return self().position.x < -10; }));
  EXPECT_NE(self().container, first_container);
  EXPECT_TRUE(player.view().Contains(player.character()));
}

TEST(GameTest, NoSheepIsLostInACrash) {
  Mesh mesh(MakeGame(), {.world_file = "world.toml", .settings = {"game.sheep=100"}});
  mesh.Step(100);
  mesh.Kill("w1");
  EXPECT_EQ(mesh.Entities<Sheep>("sheep").size(), 100);
}

}  // namespace
