// The example game, on several workers: each of its ideas works, and none loses a traveller.
#include "examples/caravans/caravans.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "examples/caravans/cellar.h"
#include "examples/caravans/ferries.h"
#include "examples/caravans/festival.h"
#include "examples/caravans/parties.h"
#include "examples/caravans/trade.h"
#include "tessera/testing.h"

namespace caravans {
namespace {

using tessera::EntityId;
using tessera::Vec3;
using tessera::testing::Mesh;
using Seen = tessera::testing::Entity<Traveller>;

constexpr const char* kWorldFile = TESSERA_EXAMPLES "/caravans/world.toml";
// The same map in 8 cells, which tick faster than 512, and with no cellar.
constexpr const char* kPlainWorld = "grid = {cell_size = [4096, 512, 4096], cells = [4, 1, 2]}";
constexpr const char* kFewCells[] = {"grid.cell_size=[4096, 512, 4096]", "grid.cells=[4, 1, 2]"};

tessera::Game Caravans() {
  tessera::Game game;
  AddTo(game);
  return game;
}

// One tick is one second, unless the settings say otherwise.
Mesh Start(std::vector<std::string> settings, const tessera::Game& game = Caravans()) {
  settings.insert(settings.begin(), {"world.tick_hz=1", kFewCells[0], kFewCells[1]});
  return {game, {.world_file = kWorldFile, .settings = settings, .workers = 3}};
}

std::vector<Seen> Travellers(const Mesh& mesh) { return mesh.Entities<Traveller>("traveller"); }

std::uint64_t GoldOf(const std::vector<Seen>& travellers) {
  std::uint64_t gold = 0;
  for (const Seen& traveller : travellers) gold += traveller.state.gold;
  return gold;
}

std::map<std::string, double> CountByContainer(const Mesh& mesh) {
  std::map<std::string, double> counts;
  for (const Seen& traveller : Travellers(mesh)) ++counts[traveller.container];
  return counts;
}

TEST(ExamplesTest, FirstGamesWorldFileIsValid) {
  tessera::Game game;
  game.AddSetting<int>("flock", 0);
  EXPECT_NO_THROW(Mesh(game, {.world_file = TESSERA_EXAMPLES "/first_game/world.toml"}));
}

TEST(AtlasTest, EveryTownLeadsToTheBusiestEvenThoseWithNoWayOutInTheData) {
  const Atlas atlas;
  constexpr TownIndex kTowns = 276;
  ASSERT_EQ(atlas.towns().size(), kTowns);
  const TownIndex atlanta = atlas.Find("ATL");
  tessera::Random random(1);
  for (TownIndex start = 0; start < kTowns; ++start) {
    TownIndex town = start;
    for (int leg = 0; leg < 1000 && town != atlanta; ++leg) town = atlas.NextAfter(town, random);
    EXPECT_EQ(town, atlanta) << "from " << atlas.towns()[start].id;
  }
}

TEST(AtlasTest, RoutesAreChosenByTraffic) {
  const Atlas atlas;
  const TownIndex yuma = atlas.Find("YUM");
  const TownIndex phoenix = atlas.Find("PHX");
  tessera::Random random(1);
  int to_phoenix = 0;
  for (int draw = 0; draw < 3871; ++draw) {  // The flights out of Yuma; 1961 went to Phoenix.
    if (atlas.NextAfter(yuma, random) == phoenix) ++to_phoenix;
  }
  EXPECT_NEAR(to_phoenix, 1961, 100);
}

class RoadsTest : public testing::TestWithParam<std::string> {};

TEST_P(RoadsTest, TheSameTravellersKeepMovingAndArriveEvenInAWorldWithNoCellar) {
  Mesh mesh(Caravans(), {.world = kPlainWorld,
                         .settings = {"game.travellers=200", "game.trades_per_second=0.1",
                                      "world.tick_hz=1", "saves.flush_seconds=60", GetParam()}});
  const std::vector<Seen> first = Travellers(mesh);
  mesh.Step(2500);  // Enough for the slowest on the longest route.
  const std::vector<Seen> before = Travellers(mesh);
  mesh.Step();
  const std::vector<Seen> after = Travellers(mesh);

  ASSERT_EQ(after.size(), 200);
  for (std::size_t i = 0; i < after.size(); ++i) {
    EXPECT_EQ(after[i].id, first.at(i).id);
    EXPECT_GT(after[i].state.journeys_made, 0);
    if (after[i].carrier != EntityId{} || before.at(i).carrier != EntityId{}) continue;
    EXPECT_GT(Length(after[i].position - before[i].position), 7.9);
    EXPECT_EQ(after[i].position.y, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Avoidance, RoadsTest,
                         testing::Values("game.avoidance=true", "game.avoidance=false"));

TEST(RoadsSeedTest, StartsInTheSteadyStateWithHubsAsHotSpots) {
  Mesh mesh(Caravans(), {.world_file = kWorldFile,
                         .settings = {"world.tick_hz=1", "game.avoidance=false",
                                      "game.trades_per_second=0", "saves.flush_seconds=600"},
                         .workers = 1});
  std::map<std::string, double> first = CountByContainer(mesh);
  mesh.Step(150);
  for (const auto& [container, count] : CountByContainer(mesh)) {
    if (container.starts_with("rt_")) continue;
    EXPECT_NEAR(count, first[container], 6 * std::sqrt(first[container] + 4)) << container;
  }
  EXPECT_GT(first["chicago"], 4.0 * 20'000 / 512);
}

// Of two travellers who meet head on.
double ClosestApproach(const std::string& avoidance) {
  const Atlas atlas;
  const TownIndex atlanta = atlas.Find("ATL");
  const TownIndex denver = atlas.Find("DEN");
  const Vec3 start = atlas.PositionOf(atlanta);
  const Vec3 road = atlas.PositionOf(denver) - start;
  tessera::Game seed;
  const tessera::Kind<Traveller> kind = AddTravellers(seed, true);
  tessera::Game game = Caravans();  // Its first kind is the same one.
  game.OnSeed([&](tessera::Seeder& seeder) {
    seeder.Spawn(kind, start + road * 0.500, {.speed = 10, .destination = denver});
    seeder.Spawn(kind, start + road * 0.503, {.speed = 10, .destination = atlanta});
  });
  Mesh mesh = Start({"world.tick_hz=60", avoidance}, game);
  double closest = INFINITY;
  for (int tick = 0; tick < 120; ++tick) {
    mesh.Step();
    const std::vector<Seen> pair = Travellers(mesh);
    closest = std::min(closest, Length(pair.at(0).position - pair.at(1).position));
  }
  return closest;
}

TEST(RoadsAvoidanceTest, TravellersWhoMeetHeadOnPassWithRoom) {
  EXPECT_LT(ClosestApproach("game.avoidance=false"), 0.5);
  EXPECT_GT(ClosestApproach("game.avoidance=true"), 2);
}

TEST(FerriesTest, PassengersBoardAtOneQuayRideAcrossASeamAndGetOffAtTheOther) {
  const Atlas atlas;
  Mesh mesh = Start({"game.travellers=6000", "game.avoidance=false"});
  const auto ferry = mesh.Entities<Ferry>("ferry").at(1);
  ASSERT_EQ(ferry.state.to, atlas.Find("LGA"));
  mesh.Move("chicago", "w1");
  mesh.Move("cell_3_0_1", "w2");
  const auto passengers = [&] {
    std::set<EntityId> ids;
    for (const Seen& traveller : Travellers(mesh)) {
      if (traveller.carrier == ferry.id) ids.insert(traveller.id);
    }
    return ids;
  };
  ASSERT_TRUE(mesh.RunUntil([&] { return !passengers().empty(); }, 10));
  const std::set<EntityId> boarded = passengers();

  ASSERT_TRUE(mesh.RunUntil([&] { return passengers() != boarded; }, 120));
  EXPECT_TRUE(passengers().empty()) << "somebody joined or left on the way";
  for (const EntityId id : boarded) {
    const Seen passenger = mesh.Find<Traveller>("traveller", id).value_or(Seen{});
    EXPECT_EQ(passenger.worker, "w2");
    EXPECT_LT(Length(passenger.position - atlas.PositionOf(ferry.state.to)), 20);
    EXPECT_EQ(passenger.position.y, 0);
  }
}

TEST(PartiesTest, MembersStayCloseAndOnOneWorkerJourneyAfterJourney) {
  Mesh mesh = Start({"game.travellers=400", "game.trades_per_second=0", "world.tick_hz=2"});
  std::map<int, Seen> leaders;
  for (int look = 0; look < 100; ++look) {
    mesh.Step(15);
    leaders.clear();
    int members = 0;
    for (const Seen& member : Travellers(mesh)) {
      if (member.state.party == kNoParty) continue;
      ++members;
      const Seen& leader = leaders.try_emplace(member.state.party, member).first->second;
      ASSERT_EQ(member.worker, leader.worker);
      ASSERT_LT(Length(member.position - leader.position), 60);
    }
    ASSERT_EQ(members, kMostParties * kPartySize);
  }
  for (const auto& [party, leader] : leaders) EXPECT_GT(leader.state.journeys_made, 0);
}

// The same game with its trading turned off, so that the payments on their way all arrive.
tessera::Game WithoutTicks() {
  tessera::Game game = Caravans();
  game.OnTick({});
  return game;
}

TEST(TradeTest, GoldChangesHandsAndItsTotalOutlastsCrashes) {
  Mesh mesh = Start({"game.travellers=200", "game.trades_per_second=50", "world.tick_hz=10"});
  for (const std::string& worker : mesh.Workers()) {
    mesh.Step(33);
    mesh.Kill(worker);
  }
  mesh.Restart(WithoutTicks());
  mesh.Step(100);
  const std::vector<Seen> travellers = Travellers(mesh);
  EXPECT_EQ(GoldOf(travellers), 200 * kStartingGold);
  const auto has_traded = [](const Seen& seen) { return seen.state.gold != kStartingGold; };
  EXPECT_GT(std::ranges::count_if(travellers, has_traded), 150);
}

TEST(TradeTest, APaymentToNobodyIsRefunded) {
  tessera::Game game;
  const tessera::Kind<Traveller> kind = AddTravellers(game, false);
  const Trade trade(game, kind, 1);
  game.OnSeed([&](tessera::Seeder& seeder) { seeder.Spawn(kind, {10, 0, 10}); });
  game.OnTick([&](tessera::Container& container) {
    if (Raw(container.tick()) != 1) return;
    for (const auto buyer : container.Entities(kind)) {
      trade.Buy(container, buyer, {EntityId{987'654'321}, 30});
      trade.Buy(container, buyer, {EntityId{987'654'321}, kStartingGold});
    }
  });
  Mesh mesh(game, {.world = kPlainWorld});
  mesh.Step();
  EXPECT_EQ(GoldOf(Travellers(mesh)), kStartingGold - 30);
  EXPECT_TRUE(mesh.RunUntil([&] { return GoldOf(Travellers(mesh)) == kStartingGold; }));
}

TEST(CellarTest, GuestsComeAndGoAndACellarIsRetiredAndRestoredWithItsBarrel) {
  Mesh mesh = Start({"game.travellers=3000", "game.avoidance=false", "world.tick_hz=2"});
  const auto in_first_cellar = [](const auto& seen) { return seen.scope == "cellar/0"; };
  const auto barrels = [&] {
    auto found = mesh.Entities<Barrel>("barrel");
    std::erase_if(found, std::not_fn(in_first_cellar));
    return found;
  };
  const auto has_guests = [&] { return std::ranges::any_of(Travellers(mesh), in_first_cellar); };

  ASSERT_TRUE(mesh.RunUntil(has_guests, 60));
  ASSERT_TRUE(mesh.RunUntil(std::not_fn(has_guests), 60));
  ASSERT_EQ(barrels().size(), 1);
  const auto first = barrels()[0];
  EXPECT_GT(first.state.mugs_drawn, 0);

  ASSERT_TRUE(mesh.RunUntil([&] { return barrels().empty(); }, 80));
  ASSERT_TRUE(mesh.RunUntil(has_guests, 120));
  ASSERT_EQ(barrels().size(), 1);
  EXPECT_EQ(barrels()[0].id, first.id);
  EXPECT_GE(barrels()[0].state.mugs_drawn, first.state.mugs_drawn);
  EXPECT_EQ(Travellers(mesh).size(), 3000);
}

TEST(FestivalTest, HalfTheTravellersFillOneCellForItsTimeAndThenReturnToTheRoads) {
  Mesh mesh(Caravans(), {.world_file = kWorldFile,
                         .settings = {"game.travellers=2000", "world.tick_hz=10",
                                      "game.festival_start_seconds=1", "game.festival_seconds=12"},
                         .workers = 3});
  const auto crowd_at = [&](std::uint64_t tick) {
    mesh.StepTo(tessera::Tick{tick});
    return CountByContainer(mesh)["cell_16_0_10"];
  };
  EXPECT_LT(crowd_at(9), 40);
  EXPECT_NEAR(crowd_at(30), 1000, 40);
  EXPECT_NEAR(crowd_at(129), 1000, 40);

  std::set<std::pair<double, double>> patches;  // Of 64 in the cell.
  for (const Seen& guest : Travellers(mesh)) {
    if (!guest.state.at_festival) continue;
    EXPECT_EQ(guest.container, "cell_16_0_10");
    patches.emplace(std::floor(guest.position.x / 64), std::floor(guest.position.z / 64));
  }
  EXPECT_GT(patches.size(), 55);

  EXPECT_LT(crowd_at(150), 40);
  EXPECT_EQ(Travellers(mesh).size(), 2000);
  for (const Seen& traveller : Travellers(mesh)) EXPECT_FALSE(traveller.state.at_festival);
}

TEST(UpgradeTest, AWorldOfTheFirstReleaseGetsItsGoldAndItsFerriesOnce) {
  struct FirstTraveller {
    float velocity_x, velocity_z, speed, seconds_on_course;
    std::uint32_t destination, journeys_made;
  };
  tessera::Game first;
  first.AddSetting<int>("travellers", 0);
  const auto kind = first.AddKind<FirstTraveller>("traveller");
  first.OnSeed([&](tessera::Seeder& seeder) {
    for (int i = 0; i < 50; ++i) seeder.Spawn(kind, {300.0 * i, 0, 100}, {6, 8, 10, 30, 275, 7});
  });
  Mesh mesh(first, {.world = kPlainWorld, .settings = {"game.travellers=50", "world.tick_hz=10"}});
  mesh.Restart(Caravans());
  EXPECT_EQ(GoldOf(Travellers(mesh)), 50 * kStartingGold);
  const Traveller migrated = Travellers(mesh).at(0).state;
  EXPECT_EQ(migrated.speed, 10);
  EXPECT_EQ(migrated.destination, 275);
  EXPECT_EQ(migrated.journeys_made, 7);

  ASSERT_TRUE(mesh.RunUntil([&] { return !mesh.Entities<Ferry>("ferry").empty(); }, 100));
  mesh.Restart();
  for (const std::string& worker : mesh.Workers()) mesh.Kill(worker);
  mesh.Step(100);
  EXPECT_EQ(mesh.Entities<Ferry>("ferry").size(), 4);
  EXPECT_EQ(mesh.Entities<Hatch>("hatch").size(), 1);
}

}  // namespace
}  // namespace caravans
