// Sessions, from login to their end.
#include "tests/harness/fair.h"

namespace tessera::fair {
namespace {

TEST_F(PlayersTest, ASecondLoginReplacesTheFirstWithoutLeavingTheWorld) {
  Start();
  Client& first = mesh_->Connect("ines", {.gateway = "g1"});
  Client& second = mesh_->Connect("ines", {.gateway = "g2"});
  EXPECT_EQ(AwaitEnd(first), CloseReason::kReplaced);
  Count(second, 3);
  AwaitSettled(second);
  EXPECT_EQ(numbers_, AllSent());
  EXPECT_THAT(log_, ElementsAre("ines opened", "ines replaced", "ines opened"));
  EXPECT_EQ(logins_, 1);
}

TEST_F(PlayersTest, AReplacedSessionCannotBeResumed) {
  Start();
  Client& first = mesh_->Connect("ines");
  first.Vanish();
  Client& second = mesh_->Connect("ines");
  first.Resume();
  EXPECT_EQ(AwaitEnd(first), CloseReason::kReplaced);
  EXPECT_EQ(second.state(), ClientState::kPlaying);
}

TEST_F(PlayersTest, AClientResumesAnywhereWhileItsOldConnectionIsHalfOpen) {
  Start();
  Client& ines = mesh_->Connect("ines", {.gateway = "g1"});
  for (const char* gateway : {"g1", "g2", "g1"}) {
    Count(ines, 5);
    ines.Vanish();
    Count(ines, 3);
    ines.Resume(gateway);
  }
  AwaitSettled(ines);
  EXPECT_EQ(numbers_, AllSent());
  EXPECT_THAT(log_, ElementsAre("ines opened"));
  EXPECT_THAT(Take<client::RolledBack>(ines), IsEmpty());
}

TEST_F(PlayersTest, ClientsPlayOnAnotherGatewayWithinASecondOfLosingTheirs) {
  Start(/*linger_seconds=*/0);
  Client& ines = mesh_->Connect("ines", {.gateway = "g1"});
  for (const bool drain : {false, true}) {
    const std::string lost = ines.gateway();
    Count(ines, 5);
    drain ? mesh_->DrainGateway(lost) : mesh_->KillGateway(lost);
    Count(ines, kSecond - 3);
    mesh_->Step(3);
    EXPECT_NE(ines.gateway(), lost);
    EXPECT_EQ(ines.closed()->reason,
              drain ? CloseReason::kGatewayDraining : CloseReason::kLinkLost);
    EXPECT_EQ(numbers_, AllSent());
    EXPECT_TRUE(ines.view().Contains(ines.character()));
  }
  EXPECT_THAT(log_, ElementsAre("ines opened"));
}

TEST_F(PlayersTest, ACharacterLingersAfterADroppedLinkAndThenGoesHome) {
  Start();
  Client& ines = mesh_->Connect("ines");
  ines.Cut();
  mesh_->Step(2 * kSecond);
  Once("ines", [](Container&, Session session) { EXPECT_FALSE(session.is_connected()); });
  mesh_->Step(kSecond + 2);
  EXPECT_THAT(log_, ElementsAre("ines opened", "ines expired"));
  AwaitRest("ines");
  ines.Resume();
  EXPECT_EQ(AwaitEnd(ines), CloseReason::kExpired);
}

TEST_F(PlayersTest, APlayerWhoDisconnectsInAnyPhaseOfAHandoverLeavesOnceAndWhole) {
  Start(/*linger_seconds=*/0);
  for (std::uint32_t phase = 0; phase < 12; ++phase) {
    log_.clear();
    const std::string name = "p" + std::to_string(phase);
    Client& client = mesh_->Connect(name);
    client.Send("walk", {{"speed", 30}});
    client.SendPacked("count", Number{1});
    mesh_->Step(1 + phase / 2);
    if (phase % 2 == 0) client.LogOut();
    client.Cut();
    AwaitRest(name);
    EXPECT_THAT(
        log_, ElementsAre(name + " opened", name + (phase % 2 == 0 ? " logged_out" : " expired")));
  }
  const auto saved = mesh_->SavedEntities(heroes_);
  EXPECT_EQ(saved.size(), 12);
  for (const auto& hero : saved) EXPECT_EQ(hero.state.numbers, 1);
}

TEST_F(PlayersTest, SettingsAndAKickApplyInTheNextTick) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Once("ines", [&](Container&, Session session) {
    session.SetProfile(near_sighted_);
    EXPECT_EQ(session.profile(), "");
  });
  Once("ines", [&](Container&, Session session) {
    EXPECT_EQ(session.profile(), "near");
    EXPECT_EQ(session.budget(), 500);
    session.Send(chime_, {12});
    session.Kick(42);
  });
  EXPECT_THAT(log_, ElementsAre("ines opened"));
  mesh_->Step();
  EXPECT_THAT(log_, ElementsAre("ines opened", "ines kicked"));
  EXPECT_EQ(AwaitEnd(ines), CloseReason::kKicked);
  EXPECT_EQ(ines.closed()->code, 42);
  const std::vector<client::Told> told = Take<client::Told>(ines);
  ASSERT_EQ(told.size(), 1);
  EXPECT_EQ(told[0].fields().Number("value"), 12);
}

TEST_F(PlayersTest, AnUnplacedSessionSeesNothingAndIsNotClosedForBeingQuiet) {
  Start();
  Client& ines = mesh_->Connect("ines", {.role = "blind"});
  mesh_->Step(60 * kSecond);
  EXPECT_FALSE(ines.closed());
  EXPECT_EQ(ines.view().size(), 0);
  Once("ines", [](Container&, Session session) { session.Place({0, 0, 0}); });
  AwaitSight(ines, ines.character());
  Once("ines", [](Container&, Session session) { session.Unplace(); });
  EXPECT_TRUE(mesh_->RunUntil([&] { return ines.view().size() == 0; }, kSecond));
}

TEST_F(PlayersTest, AStopAndStartKeepsTheSessionAndRollsNothingBack) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Count(ines, 5);
  AwaitSettled(ines);
  mesh_->Restart();
  Count(ines, 5);
  AwaitSettled(ines);
  EXPECT_EQ(numbers_, AllSent());
  EXPECT_THAT(log_, ElementsAre("ines opened"));
  EXPECT_THAT(Take<client::RolledBack>(ines), IsEmpty());
}

TEST_F(PlayersTest, AnOpenPortalWaitsForTheClientThatHasGoneThroughUntilItHasItsView) {
  PortalStatus status;
  bool warming = false;
  EntityId door{};
  game_.OnSeed([&](Seeder& seeder) { door = seeder.Spawn(sheep_, {-3, 0, 0}).value(); });
  Start();
  Client& ines = mesh_->Connect("ines");
  AwaitSight(ines, door);
  ines.SkipFrames(1);
  also_ = [&](Container& container) {
    if (const auto session = container.SessionOf(ines.character())) warming = session->is_warming();
    if (container.name() != "west") return;
    container.OpenPortal(door, {.name = "hatch", .to = {{1, 0, 1}, {"cellar", 7}}});
    status = container.PortalOf(door);
    container.PassThrough(ines.character(), door);
  };
  ASSERT_TRUE(mesh_->RunUntil([&] { return warming; }, 5 * kSecond));
  mesh_->Step(2 * kSecond);
  EXPECT_EQ(status, (PortalStatus{PortalState::kOpen, PortalWait::kClientWarming}));
  EXPECT_THAT(mesh_->Telemetry("w1"), HasSubstr(R"("state":"Open","wait":"ClientWarming")"));

  ines.SkipFrames(0);
  ASSERT_TRUE(mesh_->RunUntil([&] { return !warming; }, kSecond));
  EXPECT_EQ(status, PortalStatus{PortalState::kOpen});
  EXPECT_TRUE(ines.view().Contains(ines.character()));
  EXPECT_FALSE(ines.view().Contains(door));
}

// Clients that misbehave.

TEST_F(PlayersTest, AClientThatBreaksTheProtocolIsClosedWithItsReasonAndHarmsNobody) {
  Start();
  Client& ines = mesh_->Connect("ines");
  const auto fate_of = [&](const std::string& message, int times) {
    Client& rogue = mesh_->Connect("rogue");
    for (int time = 0; time < times; ++time) rogue.SendBytes(message);
    Count(ines, 2);
    return AwaitEnd(rogue);
  };
  using namespace std::string_literals;
  EXPECT_EQ(fate_of("", 1), CloseReason::kMalformed);
  EXPECT_EQ(fate_of("\x02\x09\x00\x00"s, 1), CloseReason::kMalformed);
  EXPECT_EQ(fate_of(std::string(8193, '\x02'), 1), CloseReason::kOversized);
  EXPECT_EQ(fate_of("\x04", 3000), CloseReason::kFlood);
  EXPECT_EQ(fate_of("\x02\x01" + std::string(600, '\0'), 1), CloseReason::kFlood);
  EXPECT_EQ(fate_of("\x01\x02", 1), CloseReason::kWrongVersion);
  EXPECT_EQ(mesh_->Connect("").closed()->reason, CloseReason::kBadTicket);
  AwaitSettled(ines);
  EXPECT_EQ(HeroOf("ines").state.numbers, sent_);
}

TEST_F(PlayersTest, AConnectionThatHasGoneSilentEndsItsSession) {
  Start();
  mesh_->Connect("ines").Vanish();
  mesh_->Step(19 * kSecond);
  EXPECT_THAT(log_, ElementsAre("ines opened", "ines expired"));
}

}  // namespace
}  // namespace tessera::fair
