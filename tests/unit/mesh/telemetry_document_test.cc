// What a worker writes is what the orchestrator can read, at any size.
#include "worker/core/telemetry_document.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/config/world_file.h"
#include "orchestrator/telemetry/document.h"
#include "tessera/game.h"
#include "tests/unit/sdk/alone.h"

namespace tessera::worker {
namespace {

using testing::HasSubstr;
using testing::Not;

// One worker with every container, in each of which the game spawns an entity and asks for a hold.
std::string DocumentOf(const std::string& world_file, bool detail) {
  const v1::WorldSpec world = ParseWorldFile(world_file, "test").value().world();
  const Geometry geometry = Geometry::Create(world.geometry()).value();
  Game game;
  const Kind<int> kind = game.AddKind<int>("thing", {.yaw_degrees = [](int) { return -90.0; }});
  game.OnTick([kind](Container& container) {
    container.Spawn(kind, container.box().center);
    container.Hold(30);
  });
  std::uint64_t last_id = 0;
  std::atomic<std::int64_t> running;
  const auto clock = [] { return Duration(); };
  const auto mint = [&] { return std::optional(EntityId{++last_id}); };
  const auto simulation =
      Simulation::Create(game, world, geometry, {mint, clock, clock, &running}).value();

  Routes routes;
  Holdings holdings(WorkerId{1}, geometry, routes, *simulation);
  v1::Update update;
  v1::LoadResponse images;
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    v1::Route& route = *update.add_routes();
    route.set_container(index);
    route.set_worker(1);
    route.set_epoch(index + 1);
    images.add_images()->set_epoch(index + 1);
  }
  holdings.OnUpdate(update);
  holdings.OnLoaded(images);
  holdings.Advance([] { return true; });
  Alone alone;
  simulation->RunTick(Tick{9}, alone);
  return WriteTelemetry(
      SampleTelemetry({"w1", WorkerId{1}, Tick{9}, detail}, geometry, holdings, *simulation));
}

TEST(TelemetryDocumentTest, ReportsCellsHoldsRowsAndOnRequestEntities) {
  const std::string world = "[grid]\ncell_size = [10, 10, 10]\ncells = [2, 1, 1]\n";
  const std::string text = DocumentOf(world, /*detail=*/true);
  EXPECT_THAT(text, HasSubstr(R"("loadedCells":[[0,0,0],[1,0,0]])"));
  EXPECT_THAT(text, HasSubstr(R"(["2","n",15,5,5,270,1]],"entitiesTruncated":false})"));
  const telemetry::Document document = telemetry::ParseDocument(text).value();
  ASSERT_EQ(document.containers.size(), 2);
  EXPECT_EQ(document.containers[1].id, "cell_1_0_0");
  EXPECT_EQ(document.containers[1].server_driven, 1);
  EXPECT_NEAR(document.holds.at(0).seconds, 30, 0.05);
  EXPECT_THAT(DocumentOf(world, /*detail=*/false), Not(HasSubstr("\"entities\"")));
}

TEST(TelemetryDocumentTest, StaysWithinTheLimitAndSaysWhatItLeftOut) {
  const std::string text =
      DocumentOf("[grid]\ncell_size = [9, 9, 9]\ncells = [200, 1, 200]\n", true);
  for (const char* list : {"loadedCells", "holds", "containers", "entities"}) {
    EXPECT_THAT(text, HasSubstr(std::string(list) + "Truncated\":true"));
  }
  EXPECT_TRUE(telemetry::ParseDocument(text).value().containers_truncated);
}

}  // namespace
}  // namespace tessera::worker
