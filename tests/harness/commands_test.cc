// Commands, from a client to the game.
#include <algorithm>
#include <limits>

#include "tests/harness/fair.h"

namespace tessera::fair {
namespace {

TEST_F(PlayersTest, CommandsApplyOnceAndInOrderThroughHandoversMovesAndDrains) {
  Start();
  Client& ines = mesh_->Connect("ines");
  ines.Send("walk", {{"speed", 25}});
  Count(ines, 3 * kSecond);
  ASSERT_TRUE(mesh_->StartMove("west", "w3"));
  ASSERT_TRUE(mesh_->StartMove("east", "w1"));
  Count(ines, 2 * kSecond);
  also_ = [&](Container&) { sent_ += ines.SendPacked("count", Number{sent_ + 1}) ? 1 : 0; };
  mesh_->Drain("w3");
  mesh_->Drain("w1");
  also_ = nullptr;
  AwaitSettled(ines);
  EXPECT_EQ(numbers_, AllSent());
  EXPECT_THAT(ines.TakeNotices(), IsEmpty());
}

TEST_F(PlayersTest, CommandsApplyOnceAndInOrderThroughSplitsAndMerges) {
  Start();
  Client& ines = mesh_->Connect("ines");
  ines.Send("walk", {{"speed", 25}});
  also_ = [&](Container&) { sent_ += ines.SendPacked("count", Number{sent_ + 1}) ? 1 : 0; };
  for (int round = 0; round < 3; ++round) {
    mesh_->Split("west", "w3");
    mesh_->Connect("p" + std::to_string(round));
    EXPECT_EQ(HeroOf("p" + std::to_string(round)).worker, "w3");
    mesh_->Merge("west");
  }
  also_ = nullptr;
  AwaitSettled(ines);
  EXPECT_EQ(numbers_, AllSent());
  EXPECT_THAT(ines.TakeNotices(), IsEmpty());
}

TEST_F(PlayersTest, AWorkersCrashDropsNoClientAndAppliesNoCommandTwice) {
  Start();
  Client& ines = mesh_->Connect("ines");
  // The first is before the login has been saved.
  for (const int ticks : {0, 7, 45}) {
    Count(ines, ticks);
    sent_ += ines.SendPacked("count", Number{sent_ + 1}) ? 1 : 0;
    mesh_->Kill(HeroOf("ines").worker);
    Count(ines, 2 * kSecond);
    AwaitSettled(ines);
    EXPECT_EQ(Take<client::RolledBack>(ines).size(), 1);
    EXPECT_EQ(HeroOf("ines").state.last_number, sent_);
  }
  EXPECT_FALSE(ines.closed());
  EXPECT_EQ(std::ranges::adjacent_find(numbers_, std::greater_equal()), numbers_.end());
}

TEST_F(PlayersTest, OnlyTheNewestOfACoalescingCommandIsSeen) {
  Start();
  Client& ines = mesh_->Connect("ines");
  for (const int speed : {1, 2, 3}) ines.Send("walk", {{"speed", speed}});
  AwaitSettled(ines);
  EXPECT_THAT(speeds_, ElementsAre(3));
  EXPECT_THAT(ines.TakeNotices(), IsEmpty());
}

TEST_F(PlayersTest, EachRejectionCarriesItsReason) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Client& queen = mesh_->Connect("maud", {.role = "queen"});
  Client& prisoner = mesh_->Connect("omar", {.role = "prisoner"});
  AwaitSight(ines, queen.character());
  const auto give = [&](const Client& to, int gold) {
    return FateOf(ines, ines.Send("give", {{"to", to.character()}, {"gold", gold}}));
  };
  EXPECT_EQ(give(queen, 1), Rejection::kNone);
  EXPECT_EQ(give(queen, 1000), static_cast<Rejection>(133));
  EXPECT_EQ(give(prisoner, 1), Rejection::kNotInView);
  EXPECT_EQ(FateOf(ines, ines.Send("decree")), Rejection::kRole);
  EXPECT_EQ(FateOf(ines, ines.Send("walk", {{"speed", 51}})), Rejection::kCheck);
  EXPECT_EQ(FateOf(ines, ines.SendPacked("walk", std::numeric_limits<float>::quiet_NaN())),
            Rejection::kBadValue);
  queen.Send("decree");
  queen.Send("decree");
  EXPECT_EQ(FateOf(queen, queen.Send("decree")), Rejection::kRate);
  EXPECT_THAT(speeds_, IsEmpty());
}

TEST_F(PlayersTest, ACommandThatWaitsThroughAResumeCanStillNameWhatIsInView) {
  Start();
  Client& ines = mesh_->Connect("ines");
  const EntityId omar = mesh_->Connect("omar").character();
  const EntityId prisoner = mesh_->Connect("maud", {.role = "prisoner"}).character();
  AwaitSight(ines, omar);
  for (const EntityId payee : {omar, prisoner}) {
    ines.Cut();
    const auto gift = ines.Send("give", {{"to", payee}, {"gold", 1}});
    Count(ines, 1);
    ines.Resume();
    EXPECT_EQ(FateOf(ines, gift), payee == omar ? Rejection::kNone : Rejection::kNotInView);
  }
  EXPECT_EQ(HeroOf("ines").state.gold, 99);
  EXPECT_EQ(numbers_, AllSent());
}

TEST_F(PlayersTest, TheNewestOfACoalescingCommandOutlastsAnOutageLongerThanItsAllowance) {
  Start();
  Client& ines = mesh_->Connect("ines");
  ines.Cut();
  for (int count = 0; count < 60; ++count) ines.Send("walk", {{"speed", 1}});
  const auto stop = ines.Send("walk", {{"speed", 0}});
  ines.Resume();
  EXPECT_EQ(FateOf(ines, stop), Rejection::kNone);
  EXPECT_THAT(speeds_, ElementsAre(0));
}

TEST_F(PlayersTest, ANewConnectionBringsNoNewAllowance) {
  Start();
  Client& queen = mesh_->Connect("maud", {.role = "queen", .gateway = "g1"});
  queen.Send("decree");
  EXPECT_EQ(FateOf(queen, queen.Send("decree")), Rejection::kNone);
  queen.Resume("g1");
  EXPECT_EQ(FateOf(queen, queen.Send("decree")), Rejection::kRate);
  mesh_->Step(kSecond);
  EXPECT_EQ(FateOf(queen, queen.Send("decree")), Rejection::kNone);
}

TEST_F(PlayersTest, AClientRefusesWhatDoesNotFitTheSchemaOrTheWindow) {
  Start();
  Client& ines = mesh_->Connect("ines");
  EXPECT_FALSE(ines.Send("dance"));
  EXPECT_FALSE(ines.Send("count", {{"worth", 1}}));
  EXPECT_FALSE(ines.Send("count", {{"value", -1}}));
  EXPECT_FALSE(ines.Send("count", {{"value", 1.5}}));
  EXPECT_FALSE(ines.SendPacked("count", std::uint8_t{1}));
  while (ines.Send("count", {{"value", 1}})) ++sent_;
  EXPECT_EQ(sent_, kMaxUnsettledCommands - 1);
  AwaitSettled(ines);
  EXPECT_FALSE(ines.closed());
}

TEST_F(PlayersTest, ACommandThatWaitsThroughAnUpgradeGoesByItsName) {
  Start();
  Client& ines = mesh_->Connect("ines");
  ines.Cut();
  ines.Send("walk", {{"speed", 1}});
  ines.Send("count", {{"value", 9}});
  Game upgraded;
  upgraded.AddCharacters(upgraded.AddKind<Hero>("hero"));
  upgraded.AddCommand<Pace>("run", {.fields = {{"speed", &Pace::speed}}});
  upgraded.AddCommand<Number>("walk", {.fields = {{"steps", &Number::value}}});
  const auto count = upgraded.AddCommand<Number>("count", {.fields = {{"value", &Number::value}}});
  upgraded.OnTick([&](Container& container) {
    for (auto& command : container.Commands(count)) numbers_.push_back(command.body.value);
  });
  mesh_->Restart(upgraded);
  ines.Resume();
  EXPECT_EQ(FateOf(ines, 1), Rejection::kUnknownType);
  EXPECT_THAT(numbers_, ElementsAre(9));
}

}  // namespace
}  // namespace tessera::fair
