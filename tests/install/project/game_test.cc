// The game under the harness.
#include "game.h"

#include <gtest/gtest.h>
#include <tessera/testing.h>

TEST(GameTest, TheRunnerCrossesToTheOtherWorker) {
  tessera::testing::Mesh mesh(MakeGame(), {.world_file = "world.toml", .workers = 2});
  const auto before = mesh.Entities<Runner>("runner").at(0);
  mesh.Step(60);
  const auto after = mesh.Entities<Runner>("runner").at(0);
  EXPECT_NEAR(after.position.x, 15, 1e-3);
  EXPECT_NE(after.worker, before.worker);
}
