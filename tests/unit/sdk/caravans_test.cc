// The example game keeps everyone moving, and is as uneven at the start as it is later.
#include "examples/caravans/caravans.h"

#include <algorithm>
#include <cmath>

#include "common/config/world_file.h"
#include "tests/unit/sdk/test_world.h"

namespace tessera::worker {
namespace {

using caravans::Traveller;

v1::WorldSpec CaravansWorld(const std::vector<std::string>& overrides) {
  return LoadWorldFile(TESSERA_EXAMPLES "/caravans/world.toml", overrides).value().world();
}

Game Caravans() {
  Game game;
  caravans::AddTo(game);
  return game;
}

caravans::TownIndex IndexOf(const caravans::Atlas& atlas, const std::string& id) {
  return std::ranges::find(atlas.towns(), id, &caravans::Town::id) - atlas.towns().begin();
}

std::map<std::uint64_t, Vec3> PositionsIn(const TestWorld& world) {
  std::map<std::uint64_t, Vec3> positions;
  for (const ContainerSample& sample : world->Sample().containers) {
    world->VisitEntities(sample.container, [&](const EntitySample& entity) {
      positions[Raw(entity.id)] = entity.position;
      return true;
    });
  }
  return positions;
}

std::vector<Traveller> CloseAll(const TestWorld& world) {
  std::vector<Traveller> travellers;
  for (const ContainerSample& sample : world->Sample().containers) {
    for (const Row& row : RowsOf(world->HandOver(sample.container))) {
      travellers.push_back(ColumnAt<Traveller>(row.state, 0));
    }
  }
  return travellers;
}

TEST(ExamplesTest, FirstGamesWorldFileIsValid) {
  EXPECT_EQ(LoadWorldFile(TESSERA_EXAMPLES "/first_game/world.toml").status(), absl::OkStatus());
}

TEST(AtlasTest, EveryTownLeadsToTheBusiestEvenThoseWithNoWayOutInTheData) {
  const caravans::Atlas atlas;
  ASSERT_EQ(atlas.towns().size(), 276);
  const caravans::TownIndex atlanta = IndexOf(atlas, "ATL");
  Random random(1);
  for (caravans::TownIndex start = 0; start < atlas.towns().size(); ++start) {
    caravans::TownIndex town = start;
    for (int leg = 0; leg < 1000 && town != atlanta; ++leg) town = atlas.NextAfter(town, random);
    EXPECT_EQ(town, atlanta) << "from " << atlas.towns()[start].id;
  }
}

TEST(AtlasTest, RoutesAreChosenByTraffic) {
  const caravans::Atlas atlas;
  const caravans::TownIndex yuma = IndexOf(atlas, "YUM");
  const caravans::TownIndex phoenix = IndexOf(atlas, "PHX");
  Random random(1);
  int to_phoenix = 0;
  for (int draw = 0; draw < 3871; ++draw) {  // The flights out of Yuma; 1961 went to Phoenix.
    if (atlas.NextAfter(yuma, random) == phoenix) ++to_phoenix;
  }
  EXPECT_NEAR(to_phoenix, 1961, 100);
}

class CaravansTest : public testing::TestWithParam<std::string> {};

TEST_P(CaravansTest, TheSameTravellersKeepMovingAndArrive) {
  const Game game = Caravans();
  TestWorld world(CaravansWorld({"game.travellers=500", "world.tick_hz=1", GetParam()}));
  world.StartSeeded(game);
  const std::map<std::uint64_t, Vec3> first = PositionsIn(world);
  ASSERT_EQ(first.size(), 500);

  world.RunTicks(2500);  // Enough for the slowest on the longest route.
  const std::map<std::uint64_t, Vec3> before = PositionsIn(world);
  world.RunTick();
  const std::map<std::uint64_t, Vec3> after = PositionsIn(world);
  ASSERT_EQ(world->entity_count(), 500);
  for (const auto& [id, start] : first) {
    EXPECT_GT(Length(after.at(id) - before.at(id)), 7.9);
    EXPECT_EQ(after.at(id).y, 0);
  }
  for (const Traveller& traveller : CloseAll(world)) EXPECT_GT(traveller.journeys_made, 0);
}

INSTANTIATE_TEST_SUITE_P(Avoidance, CaravansTest,
                         testing::Values("game.avoidance=true", "game.avoidance=false"));

TEST(CaravansSeedTest, StartsInTheSteadyStateWithHubsAsHotSpots) {
  const Game game = Caravans();
  TestWorld world(CaravansWorld({"world.tick_hz=1", "game.avoidance=false"}));
  world.StartSeeded(game);
  const std::vector<ContainerSample> first = world->Sample().containers;
  world.RunTicks(600);
  const std::vector<ContainerSample> later = world->Sample().containers;

  for (std::size_t index = 0; index < first.size(); ++index) {
    const auto count = static_cast<double>(first[index].occupancy.awake);
    EXPECT_NEAR(static_cast<double>(later[index].occupancy.awake), count, 6 * std::sqrt(count + 2))
        << world.geometry().IdOf(first[index].container);
  }
  const ContainerKey chicago = world.geometry().Find("chicago").value_or(kWest);
  EXPECT_GT(first[Raw(chicago)].occupancy.awake, 4 * world->entity_count() / first.size());
}

TEST(CaravansAvoidanceTest, TravellersWhoMeetHeadOnPassWithRoom) {
  const auto closest_approach = [](const std::string& avoidance) {
    const caravans::Atlas atlas;
    const caravans::TownIndex atlanta = IndexOf(atlas, "ATL");
    const caravans::TownIndex denver = IndexOf(atlas, "DEN");
    const Vec3 start = atlas.towns()[atlanta].position;
    const Vec3 road = atlas.towns()[denver].position - start;
    const Game game = Caravans();
    TestWorld world(CaravansWorld({"game.travellers=0", avoidance}));
    world.StartSeeded(game);
    const Traveller outward{.speed = 10, .destination = denver};
    const Traveller homeward{.speed = 10, .destination = atlanta};
    world->Insert(BatchOf(kWest, {{1, start + road * 0.500, BytesOf(outward), "traveller"},
                                  {2, start + road * 0.503, BytesOf(homeward), "traveller"}}));
    double closest = INFINITY;
    for (int tick = 0; tick < 120; ++tick) {
      world.RunTick();
      const std::map<std::uint64_t, Vec3> positions = PositionsIn(world);
      closest = std::min(closest, Length(positions.at(1) - positions.at(2)));
    }
    return closest;
  };
  EXPECT_LT(closest_approach("game.avoidance=false"), 0.5);
  EXPECT_GT(closest_approach("game.avoidance=true"), 2);
}

}  // namespace
}  // namespace tessera::worker
