// What a game declares: settings, kinds, its seed and its content hooks.
#include <cmath>
#include <thread>

#include "common/status.h"
#include "tests/unit/sdk/test_world.h"

namespace tessera::worker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SettingsTest : public testing::Test {
 protected:
  v1::GameSetting& Set(const std::string& key) {
    v1::GameSetting& setting = *world_.spec.add_game();
    setting.set_key(key);
    setting.set_origin("world.toml:12");
    return setting;
  }

  std::string Error() { return MessageOf(world_.Create(game_)); }

  Game game_;
  Setting<int> wolves_ = game_.AddSetting<int>("wolves", 3, {1, 10});
  Setting<double> gravity_ = game_.AddSetting<double>("gravity", 9.8);
  Setting<bool> night_ = game_.AddSetting<bool>("night", false);
  Setting<std::string> motto_ = game_.AddSetting<std::string>("motto", "onward");
  TestWorld world_;
};

TEST_F(SettingsTest, TakeTheWorldsValuesOrElseTheirDefaults) {
  Set("night").set_flag(true);
  Set("motto").set_text("homeward");
  Set("wolves").set_integer(10);
  ASSERT_EQ(Error(), "");
  EXPECT_TRUE(*night_);
  EXPECT_EQ(*motto_, "homeward");
  EXPECT_EQ(*wolves_, 10);
  EXPECT_EQ(*gravity_, 9.8);
}

TEST_F(SettingsTest, AcceptAWholeNumberHoweverItIsWritten) {
  Set("gravity").set_integer(2);
  Set("wolves").set_number(4.0);
  ASSERT_EQ(Error(), "");
  EXPECT_EQ(*gravity_, 2.0);
  EXPECT_EQ(*wolves_, 4);
}

TEST_F(SettingsTest, UnknownKeyIsRefusedWithTheNearest) {
  Set("wolfes").set_integer(4);
  EXPECT_EQ(Error(),
            "world.toml:12: game.wolfes: the game has no such setting; did you mean \"wolves\"?");
}

TEST_F(SettingsTest, WrongValueIsRefusedWithWhatWasExpectedAndChangesNothing) {
  Set("night").set_flag(true);
  v1::GameSetting& wolves = Set("wolves");
  const std::string start = "world.toml:12: game.wolves: expected a whole number from 1 to 10, ";
  wolves.set_integer(11);
  EXPECT_EQ(Error(), start + "found 11");
  wolves.set_number(2.5);
  EXPECT_EQ(Error(), start + "found 2.5");
  wolves.set_text("many");
  EXPECT_EQ(Error(), start + "found \"many\"");
  EXPECT_FALSE(*night_);
}

TEST_F(SettingsTest, NumberMustBeFinite) {
  Set("gravity").set_number(NAN);
  EXPECT_THAT(Error(), HasSubstr("expected a finite number"));
}

TEST(DeclarationsTest, MistakesAreNamed) {
  const auto error_of = [](const std::function<void(Game&)>& declare) {
    Game game;
    game.AddKind<int>("sheep");
    declare(game);
    return MessageOf(TestWorld().Create(game));
  };
  EXPECT_EQ(error_of([](Game& game) { game.AddKind<char>("sheep"); }),
            "the game's kind \"sheep\" is declared twice");
  EXPECT_THAT(error_of([](Game& game) { game.AddKind<int>("two words"); }),
              HasSubstr("needs a name of"));
  EXPECT_THAT(error_of([](Game& game) { game.AddKind<int>("rock", {.save_seconds = -1}); }),
              HasSubstr("save_seconds"));
  EXPECT_THAT(error_of([](Game& game) { game.AddKind<int>("rock", {.cost_weight = NAN}); }),
              HasSubstr("cost_weight"));
  EXPECT_THAT(error_of([](Game& game) { game.AddSetting<int>("wolves", 0, {1, 10}); }),
              HasSubstr("has a default that is not a whole number from 1 to 10"));
}

TEST(SeedTest, ReturnsSavedEntitiesByHomeAndKeepsNone) {
  Game game;
  const auto thing = game.AddKind<int>("thing");
  const auto spark = game.AddKind<int>("spark", {.transient = true});
  game.OnSeed([&](Seeder& seeder) {
    EXPECT_EQ(seeder.Spawn(thing, kInEast, 7), EntityId{100});
    seeder.Spawn(thing, {-500, 0, 0}, 8);
    seeder.Spawn(spark, kInMiddle);
    EXPECT_EQ(seeder.Spawn(thing, {NAN, 0, 0}), std::nullopt);
  });
  TestWorld world;
  world.Start(game, {kWest});

  const std::vector<v1::Batch> batches = world->Seed(Tick{0});
  ASSERT_EQ(batches.size(), 2);
  EXPECT_EQ(batches[0].container(), Raw(kWest));
  EXPECT_THAT(RowsOf(batches[0]), ElementsAre(Row{101, {-500, 0, 0}, BytesOf(8)}));
  EXPECT_EQ(batches[1].container(), Raw(kEast));
  EXPECT_THAT(RowsOf(batches[1]), ElementsAre(Row{100, kInEast, BytesOf(7)}));
  EXPECT_EQ(world->entity_count(), 0);
}

class ContentTest : public testing::Test {
 protected:
  void SetUp() override {
    game_.OnPrepare([this](const ContainerInfo& info, const Ready& ready) {
      EXPECT_EQ(world_.running_container, Raw(kMiddle));
      EXPECT_EQ(info.box.center, kInMiddle);
      tokens_.push_back(ready);
    });
    game_.OnRelease([this](const ContainerInfo& info) { released_.push_back(info.id); });
    world_.Start(game_, {});
  }

  Game game_;
  TestWorld world_;
  std::vector<Ready> tokens_;
  std::vector<std::string> released_;
};

TEST_F(ContentTest, ContainerOpensOnlyOnceAnyThreadHasSignalled) {
  world_->Prepare(kMiddle);
  EXPECT_FALSE(world_->IsPrepared(kMiddle));
  EXPECT_THAT(MessageOf(world_->Open(kMiddle, {})), HasSubstr("not prepared"));

  std::thread([ready = tokens_.at(0)] { ready.Signal(); }).join();
  EXPECT_TRUE(world_->Open(kMiddle, {}).ok());
  EXPECT_THAT(MessageOf(world_->Open(kMiddle, {})), HasSubstr("open already"));
}

TEST_F(ContentTest, HooksAlternateAndAStaleSignalCountsForNothing) {
  world_->Prepare(kMiddle);
  world_->Prepare(kMiddle);
  world_->Release(kMiddle);
  world_->Release(kMiddle);
  world_->Prepare(kMiddle);
  ASSERT_EQ(tokens_.size(), 2);
  EXPECT_THAT(released_, ElementsAre(world_.geometry().IdOf(kMiddle)));

  tokens_[0].Signal();
  EXPECT_FALSE(world_->IsPrepared(kMiddle));
  tokens_[1].Signal();
  EXPECT_TRUE(world_->IsPrepared(kMiddle));
}

TEST(RandomTest, IsSplitMix64) { EXPECT_EQ(Random(0).Bits(), 0xe220a8397b1dcdaf); }

TEST(RandomTest, FirstDrawsOfConsecutiveForksAreEvenlySpread) {
  std::array<int, 10> tenths{};
  for (std::uint64_t key = 0; key < 10'000; ++key) {
    ++tenths.at(static_cast<std::size_t>(Random(5).Fork(key).Uniform(0, 10)));
  }
  for (const int count : tenths) EXPECT_NEAR(count, 1000, 120);
}

}  // namespace
}  // namespace tessera::worker
