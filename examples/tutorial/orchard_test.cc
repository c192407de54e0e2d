// The orchard on four workers, inside one test.
#include "orchard.h"

#include <gtest/gtest.h>

#include "tessera/testing.h"

namespace {

template <typename State>
int ApplesOf(const tessera::testing::Mesh& mesh, const std::string& kind) {
  int apples = 0;
  for (const auto& entity : mesh.Entities<State>(kind)) apples += entity.state.apples;
  return apples;
}

TEST(OrchardTest, NoAppleIsLostOrCopiedInACrash) {
  tessera::testing::Mesh mesh(MakeOrchard(), {.world_file = "world.toml", .workers = 4});
  for (int round = 0; round < 5; ++round) {
    for (const char* worker : {"w1", "w2", "w3", "w4"}) {
      mesh.Step(13);
      mesh.Kill(worker);
    }
  }
  ASSERT_TRUE(mesh.RunUntil([&] { return ApplesOf<Tree>(mesh, "tree") == 0; }));
  mesh.Step(100);  // The last apples are still on their way.
  EXPECT_EQ(ApplesOf<Picker>(mesh, "picker"), 1000);
}

}  // namespace
