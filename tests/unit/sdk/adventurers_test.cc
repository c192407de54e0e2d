// Caravans' players, with real clients on several workers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "examples/caravans/caravans.h"
#include "examples/caravans/players.h"
#include "tessera/roleplay.h"
#include "tessera/testing.h"

namespace caravans {
namespace {

namespace client = tessera::client;
namespace roleplay = tessera::roleplay;
using tessera::EntityId;
using tessera::Vec3;
using tessera::testing::Client;
using tessera::testing::Mesh;

constexpr int kPopulation = 1500;

class AdventurersTest : public testing::Test {
 protected:
  // Caravans, with a window on the records.
  tessera::Game Watched() {
    tessera::Game game;
    AddTo(game);
    game.OnTick([this, tick = game.declarations().tick](tessera::Container& container) {
      tick(container);
      for (const tessera::Session session : container.Sessions()) {
        if (session.name() != "ines") continue;
        record_ = roleplay::Load(container, session.character()).value_or(roleplay::Record());
      }
    });
    return game;
  }

  Client& Join(const std::string& name) {
    Client& joined = mesh_.Connect(name);
    const auto is_playing = [&] {
      return joined.view().Contains(joined.character()) &&
             joined.possession().entity == joined.character();
    };
    EXPECT_TRUE(mesh_.RunUntil(is_playing, 50));
    return joined;
  }

  tessera::testing::Entity<Adventurer> Truth(const Client& player) const {
    return mesh_.Find<Adventurer>("adventurer", player.character())
        .value_or(tessera::testing::Entity<Adventurer>());
  }

  static double Own(const Client& player, std::string_view field) {
    return player.owner_fields().Number(field).value_or(NAN);
  }

  void WalkToObjective(Client& player) {
    const Vec3 way =
        Vec3{Own(player, "objective_x"), 0, Own(player, "objective_z")} - Truth(player).position;
    player.Send("walk", {{"x", way.x / Length(way)}, {"z", way.z / Length(way)}});
    mesh_.Step(std::lround(Length(way) / kAdventurerMetresPerSecond * 5));
    player.Send("walk");
    mesh_.Step(3);
  }

  // Sells news to travellers in view until one has paid.
  void Earn(Client& player) {
    for (int attempt = 0; attempt < 100 && Own(player, "gold") == 0; ++attempt) {
      for (const client::SeenEntity& seen : player.view().Entities(0)) {
        if (player.schema().kinds[seen.kind].name != "traveller") continue;
        player.Send("sell", {{"to", seen.id}});
        break;
      }
      mesh_.Step(10);
    }
    mesh_.Step(15);
    ASSERT_GT(Own(player, "gold"), 0);
  }

  static std::vector<int> Rejections(Client& player) {
    std::vector<int> reasons;
    for (const client::Notice& notice : player.TakeNotices()) {
      if (const auto* rejected = std::get_if<client::Rejected>(&notice)) {
        reasons.push_back(tessera::Raw(rejected->reason));
      }
    }
    return reasons;
  }

  std::uint64_t SavedGold() const {
    std::uint64_t gold = 0;
    for (const auto& seen : mesh_.SavedEntities<Traveller>("traveller")) gold += seen.state.gold;
    for (const auto& seen : mesh_.SavedEntities<Adventurer>("adventurer")) gold += seen.state.gold;
    return gold;
  }

  roleplay::Record record_;
  Mesh mesh_{
      Watched(),
      {.world_file = TESSERA_EXAMPLES "/caravans/world.toml",
       .settings = {"world.tick_hz=5", "grid.cell_size=[4096, 512, 4096]", "grid.cells=[4, 1, 2]",
                    "game.avoidance=false", "game.trades_per_second=0",
                    "game.travellers=" + std::to_string(kPopulation)}}};
};

TEST_F(AdventurersTest, NewcomersStartNearASeamWithTheirNamesAndNoGold) {
  const Atlas atlas;
  for (int number = 0; number < 8; ++number) {
    const Client& player = Join(std::to_string(number) + std::string(22, 'n') + "é");
    const Vec3 offset = Truth(player).position - atlas.PositionOf(atlas.Find("ATL"));
    EXPECT_NEAR(std::max(std::abs(offset.x), std::abs(offset.z)), 200, 40);
    EXPECT_EQ(Own(player, "gold"), 0);
    EXPECT_EQ(Truth(player).state.name.data(), std::to_string(number) + std::string(22, 'n'));
  }
}

TEST_F(AdventurersTest, AJourneyAcrossWorkersIsChronicledAndOutlastsARestart) {
  mesh_.Move("atlanta", "w1");
  mesh_.Move("atlanta-market", "w2");
  Client& ines = Join("ines");
  EXPECT_EQ(ines.owner_fields().Text("objective"), "Atlanta");
  ines.Send("walk", {{"x", 1.0}, {"z", 1.0}});
  WalkToObjective(ines);
  EXPECT_THAT(Rejections(ines), testing::ElementsAre(tessera::Raw(tessera::Rejection::kCheck)));
  EXPECT_EQ(Truth(ines).worker, "w2");
  EXPECT_EQ(Own(ines, "towns_visited"), 1);
  EXPECT_NE(ines.owner_fields().Text("objective"), "Atlanta");

  const double hour = Own(ines, "hour");
  ines.Send("sleep");
  mesh_.Step(3);
  EXPECT_NEAR(Own(ines, "hour"), hour + 8, 1);
  ines.LogOut();
  mesh_.Step(500);
  mesh_.Restart();
  record_.Clear();
  Join("ines");

  EXPECT_THAT(record_.location().path(),
              testing::ElementsAre("Caravans", "the East", "Atlanta (ATL)"));
  EXPECT_EQ(roleplay::TimesDone(record_, "journey"), 1);
  EXPECT_EQ(record_.party().members(0).name(), "ines");
  EXPECT_EQ(record_.party().members(0).mood(), "rested");
  EXPECT_GT(record_.played_ms(), 13'000);
  EXPECT_LT(record_.played_ms(), 32'000);
}

TEST_F(AdventurersTest, WhatIsSaidIsHeardNearby) {
  Client& ines = Join("ines");
  Client& omar = Join("omar");
  for (Client* player : {&ines, &omar}) player->Send("travel", {{"town", std::int64_t{0}}});
  mesh_.Step(10);
  EXPECT_EQ(Own(ines, "towns_visited"), 1);
  ines.Send("say", {{"text", std::string("well met")}});
  ASSERT_TRUE(mesh_.RunUntil([&] { return !omar.view().events().empty(); }, 10));
  const client::Record said = omar.view().events()[0].fields;
  EXPECT_EQ(said.Text("name"), "ines");
  EXPECT_EQ(said.Text("text"), "well met");
}

TEST_F(AdventurersTest, GoldIsConservedThroughSalesGiftsLogoutsAndKills) {
  Client& ines = Join("ines");
  Client& omar = Join("omar");
  WalkToObjective(ines);
  WalkToObjective(omar);
  Earn(ines);
  const double earned = Own(ines, "gold");
  Rejections(ines);
  ines.Send("give", {{"to", omar.character()}, {"gold", earned + 1}});
  ines.Send("give", {{"to", omar.character()}, {"gold", earned}});
  mesh_.Step();
  omar.LogOut();
  mesh_.Step(10);
  EXPECT_THAT(Rejections(ines), testing::ElementsAre(128 + kTooPoor));
  for (const std::string& worker : mesh_.Workers()) mesh_.Kill(worker);
  mesh_.Step(30);

  EXPECT_EQ(Own(ines, "gold"), 0);
  EXPECT_EQ(Own(Join("omar"), "gold"), earned);
  EXPECT_EQ(SavedGold(), kPopulation * kStartingGold);
}

TEST(AdventurersUpgradeTest, AWorldThatWasSavedWithoutPlayersTakesThem) {
  tessera::Game before;
  const tessera::Kind<Traveller> kind = AddTravellers(before, false);
  before.OnSeed([&](tessera::Seeder& seeder) { seeder.Spawn(kind, {10, 0, 10}, {.speed = 9}); });
  Mesh mesh(before, {.world = "grid = {cell_size = [4096, 512, 4096], cells = [4, 1, 2]}"});
  tessera::Game now;
  AddTo(now);
  mesh.Restart(now);
  const Client& ines = mesh.Connect("ines");
  EXPECT_TRUE(mesh.RunUntil([&] { return ines.view().Contains(ines.character()); }, 50));
}

}  // namespace
}  // namespace caravans
