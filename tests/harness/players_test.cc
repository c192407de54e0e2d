// Sessions, commands and characters, as a game and its clients see them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera {
namespace {

using testing::Client;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Mesh;
using ClientState = client::Core::State;

constexpr int kSecond = 30;
constexpr const char* kWorld = R"(
[world]
name = "fair"
tick_hz = 30
[[container]]
id = "west"
center = [-50, 0, 0]
size = [100, 20, 100]
[[container]]
id = "east"
center = [50, 0, 0]
size = [100, 20, 100]
[[container]]
scope = "cellar"
id = "hall"
center = [0, 0, 0]
size = [20, 20, 20]
)";

struct Hero {
  std::uint32_t gold = 100;
  std::uint32_t level = 1;
  // It walks to and fro between -3 and 3, over the seam.
  float speed = 0;
  std::uint32_t last_number = 0;
  std::uint32_t numbers = 0;
};

struct Sheep {
  std::uint32_t wool = 0;
  double speed = 0;
};

struct Number {
  std::uint32_t value = 0;
};

struct Pace {
  float speed = 0;
};

struct Gift {
  EntityId to{};
  std::uint32_t gold = 0;
};

struct Diary {
  std::uint32_t logins = 0;
};

// A game whose tests can add to what happens in a tick.
class PlayersTest : public ::testing::Test {
 protected:
  PlayersTest() {
    game_.Replicate(heroes_,
                    {.fields = {{"level", &Hero::level}}, .owner_fields = {{"gold", &Hero::gold}}});
    game_.Replicate(sheep_, {.fields = {{"wool", &Sheep::wool}}});
    game_.AddCharacters(heroes_, [this](Container& home, Login<Hero> login) {
      if (login.first) login.place.position = {-2, 0, 0};
      if (login.role == "prisoner") login.place = {{1, 0, 1}, {"cellar", 7}};
      Diary diary = home.RecordOf(diary_, login.character).value();
      ++diary.logins;
      home.SetRecord(diary_, login.character, diary);
    });
    game_.OnSessionOpened([this](Container& container, Session session) {
      log_.push_back(std::string(session.name()) + " opened");
      logins_ = container.RecordOf(diary_, session.character()).value().logins;
      if (session.role() == "blind") return;
      session.Control(session.character());
      session.Follow(session.character());
    });
    game_.OnSessionClosed([this](Container&, Session session, CloseReason reason) {
      log_.push_back(std::string(session.name()) + " " + std::string(NameOf(reason)));
    });
    game_.OnMessage(heroes_, payment_, [](Container&, Entity<Hero> hero, const auto& message) {
      hero.state.gold += message.body.gold;
    });
    game_.OnTick([this](Container& container) {
      TakeCommands(container);
      for (auto [id, position, hero] : container.Entities(heroes_)) {
        if (position.x * hero.speed > 0 && std::abs(position.x) > 3) hero.speed = -hero.speed;
        position.x += hero.speed * container.dt();
      }
      if (also_) also_(container);
    });
  }

  void TakeCommands(Container& container) {
    for (auto& command : container.Commands(count_)) {
      Hero& hero = container.Find(heroes_, command.character).value().state;
      hero.last_number = command.body.value;
      ++hero.numbers;
      numbers_.push_back(command.body.value);
    }
    for (auto& command : container.Commands(walk_)) {
      container.Find(heroes_, command.character).value().state.speed = command.body.speed;
      speeds_.push_back(command.body.speed);
    }
    for (auto& command : container.Commands(give_)) {
      Hero& hero = container.Find(heroes_, command.character).value().state;
      if (hero.gold < command.body.gold) {
        command.Reject(5);
      } else if (container.Send(payment_, command.character, command.body.to, command.body)) {
        hero.gold -= command.body.gold;
      }
    }
  }

  void Start(double linger_seconds = 3) {
    mesh_ = std::make_unique<Mesh>(
        game_,
        testing::MeshOptions{.world = kWorld, .workers = 3, .linger_seconds = linger_seconds});
    mesh_->Move("west", "w1");
    mesh_->Move("east", "w2");
  }

  // Runs once, in the container of that character's session.
  void Once(const std::string& name, std::function<void(Container&, Session)> act) {
    bool done = false;
    also_ = [&](Container& container) {
      const std::optional<Session> session = container.SessionOf(CharacterId(name));
      if (session && !std::exchange(done, true)) act(container, *session);
    };
    ASSERT_TRUE(mesh_->RunUntil([&] { return done; }));
    also_ = nullptr;
  }

  void AwaitSettled(const Client& client) {
    ASSERT_TRUE(mesh_->RunUntil([&] { return client.unsettled() == 0; }, 20 * kSecond));
  }

  CloseReason AwaitEnd(const Client& client) {
    EXPECT_TRUE(mesh_->RunUntil([&] { return client.state() == ClientState::kEnded; }));
    return client.closed().value_or(client::Closed()).reason;
  }

  void AwaitRest(const std::string& name) {
    ASSERT_TRUE(mesh_->RunUntil([&] { return !mesh_->Find(heroes_, CharacterId(name)); }));
  }

  void AwaitSight(const Client& client, EntityId id) {
    ASSERT_TRUE(mesh_->RunUntil([&] { return client.view().Contains(id); }, 5 * kSecond));
  }

  testing::Entity<Hero> HeroOf(const std::string& name) {
    return mesh_->Find(heroes_, CharacterId(name)).value();
  }

  // Sends the next number on each of so many ticks.
  void Count(Client& client, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      if (client.SendPacked("count", Number{sent_ + 1})) ++sent_;
      mesh_->Step();
    }
  }

  std::vector<std::uint32_t> AllSent() const {
    std::vector<std::uint32_t> all(sent_);
    std::iota(all.begin(), all.end(), 1);
    return all;
  }

  template <typename Wanted>
  static std::vector<Wanted> Take(Client& client) {
    std::vector<Wanted> wanted;
    for (const client::Notice& notice : client.TakeNotices()) {
      if (const auto* held = std::get_if<Wanted>(&notice)) wanted.push_back(*held);
    }
    return wanted;
  }

  Rejection FateOf(Client& client, std::optional<client::Sequence> sequence) {
    EXPECT_TRUE(sequence);
    AwaitSettled(client);
    for (const client::Rejected& rejected : Take<client::Rejected>(client)) {
      if (rejected.sequence == sequence) return rejected.reason;
    }
    return Rejection::kNone;
  }

  Game game_;
  const Kind<Hero> heroes_ = game_.AddKind<Hero>("hero");
  const Kind<Sheep> sheep_ = game_.AddKind<Sheep>("sheep");
  const MessageType<Gift> payment_ = game_.AddMessage<Gift>("payment", {.durable = true});
  const Event<Number> chime_ = game_.AddEvent<Number>("chime", {{"value", &Number::value}});
  const CommandType<Number> count_ =
      game_.AddCommand<Number>("count", {.fields = {{"value", &Number::value}}, .per_second = 200});
  const CommandType<Pace> walk_ =
      game_.AddCommand<Pace>("walk", {.fields = {{"speed", &Pace::speed}},
                                      .check = [](const Pace& pace) { return pace.speed <= 50; },
                                      .coalesce = true});
  const CommandType<Gift> give_ =
      game_.AddCommand<Gift>("give", {.fields = {{"to", &Gift::to}, {"gold", &Gift::gold}}});
  const CommandType<Number> decree_ =
      game_.AddCommand<Number>("decree", {.roles = {"queen"}, .per_second = 2});
  const Profile near_sighted_ = game_.AddProfile("near", {.view_radius = 5, .budget = 500});
  const RecordType<Diary> diary_{"diary"};

  std::function<void(Container&)> also_;
  std::vector<std::string> log_;
  std::vector<std::uint32_t> numbers_;
  std::vector<float> speeds_;
  std::uint32_t logins_ = 0;
  std::uint32_t sent_ = 0;
  std::unique_ptr<Mesh> mesh_;
};

// Characters.

TEST_F(PlayersTest, AFirstLoginMakesASavedCharacterThatItsClientControlsAndSees) {
  Start();
  Client& ines = mesh_->Connect("ines");
  ASSERT_EQ(ines.state(), ClientState::kPlaying);
  EXPECT_EQ(ines.character(), CharacterId("ines"));
  EXPECT_EQ(mesh_->SavedEntities(heroes_).size(), 1);
  EXPECT_EQ(HeroOf("ines").position, (Vec3{-2, 0, 0}));
  AwaitSight(ines, ines.character());
  mesh_->Step(2);
  EXPECT_EQ(ines.possession().entity, ines.character());
  EXPECT_EQ(ines.owner_fields().Number("gold"), 100);
  EXPECT_THAT(log_, ElementsAre("ines opened"));
}

TEST_F(PlayersTest, AReturningPlayerIsWhereItLeftWithItsRecordAndIsSavedAgain) {
  Start();
  for (std::uint32_t visit = 1; visit <= 3; ++visit) {
    Client& ines = mesh_->Connect("ines");
    EXPECT_EQ(logins_, visit);
    EXPECT_EQ(HeroOf("ines").position.x, visit == 1 ? -2 : 10 * (visit - 1));
    Once("ines", [&](Container& container, Session session) {
      container.Find(heroes_, session.character())->position.x = 10 * visit;
    });
    ines.SendPacked("count", Number{visit});
    ines.LogOut();
    EXPECT_EQ(AwaitEnd(ines), CloseReason::kLoggedOut);
    AwaitRest("ines");
    ASSERT_EQ(mesh_->SavedEntities(heroes_).size(), 1);
    EXPECT_EQ(mesh_->SavedEntities(heroes_)[0].state.numbers, visit);
    visit == 1 ? mesh_->Kill("w2") : mesh_->Restart();
  }
}

TEST_F(PlayersTest, TheGameCanRedirectALoginAndCannotDespawnACharacter) {
  Start();
  mesh_->Connect("ines", {.role = "prisoner"});
  Once("ines",
       [](Container& container, Session session) { container.Despawn(session.character()); });
  mesh_->Step(2);
  EXPECT_EQ(HeroOf("ines").scope, "cellar/7");
}

TEST_F(PlayersTest, ADurableMessageReachesACharacterThatIsOffline) {
  Start();
  Client& omar = mesh_->Connect("omar");
  omar.LogOut();
  AwaitRest("omar");
  mesh_->Connect("ines");
  Once("ines", [&](Container& container, Session session) {
    container.Send(payment_, session.character(), CharacterId("omar"), {.gold = 7});
  });
  ASSERT_TRUE(mesh_->RunUntil([&] { return mesh_->Find(heroes_, omar.character()).has_value(); }));
  AwaitRest("omar");
  mesh_->Connect("omar");
  EXPECT_EQ(HeroOf("omar").state.gold, 107);
}

TEST_F(PlayersTest, GoldIsConservedThroughLogoutsAndKills) {
  Start();
  for (int round = 0; round < 6; ++round) {
    Client& ines = mesh_->Connect("ines");
    Client& omar = mesh_->Connect("omar");
    omar.Send("walk", {{"speed", 20}});
    AwaitSight(ines, omar.character());
    ines.Send("give", {{"to", omar.character()}, {"gold", 3}});
    mesh_->Step(1 + 11 * round);
    omar.LogOut();
    mesh_->Step(round);
    mesh_->Kill(round % 2 == 0 ? "w1" : "w2");
    ines.LogOut();
    AwaitRest("ines");
    AwaitRest("omar");
  }
  const auto saved = mesh_->SavedEntities(heroes_);
  ASSERT_EQ(saved.size(), 2);
  EXPECT_EQ(saved[0].state.gold + saved[1].state.gold, 200);
  EXPECT_NE(saved[0].state.gold, 100);
}

TEST_F(PlayersTest, TelemetryCountsPlayersAndBots) {
  Start();
  mesh_->Connect("ines");
  mesh_->Connect("r2", {.kind = SessionKind::kBot});
  mesh_->Connect("d2", {.kind = SessionKind::kBot});
  mesh_->Step(2 * kSecond);
  EXPECT_THAT(mesh_->Telemetry("w1"), HasSubstr(R"("players":1,"bots":2,"serverDriven":0)"));
}

// Sessions.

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

// Commands.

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

// Views.

TEST_F(PlayersTest, AViewConvergesOnTheTruthThoughMostFramesAreSkipped) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Client& slow = mesh_->Connect("omar");
  slow.SkipFrames(0.9);
  also_ = [&](Container& container) {
    Random random = container.RandomForContainer();
    if (container.name() == "west") {
      container.Spawn(sheep_, {random.Uniform(-9, 9), 0, 0}, {.speed = random.Uniform(-9, 9)});
    }
    for (auto [id, position, sheep] : container.Entities(sheep_)) {
      position.x += sheep.speed * container.dt();
      sheep.wool += random.Chance(0.1) ? 1 : 0;
      if (random.Chance(0.01)) container.Despawn(id);
    }
  };
  mesh_->Step(5 * kSecond);
  also_ = nullptr;
  mesh_->Step(4 * kSecond);
  for (const Client* client : {&ines, &slow}) {
    EXPECT_EQ(client->view().size(), mesh_->Entities(sheep_).size() + 2);
    for (const auto& sheep : mesh_->Entities(sheep_)) {
      const auto seen = client->view().Find(sheep.id, static_cast<double>(Raw(mesh_->tick())));
      ASSERT_TRUE(seen);
      EXPECT_LT(Length(seen->position - sheep.position), 0.06);
      EXPECT_EQ(seen->fields.Number("wool"), sheep.state.wool);
    }
  }
  EXPECT_LT(slow.frames() * 4, ines.frames());
}

TEST_F(PlayersTest, AnEntityNeverBlinksOutAsItChangesWorker) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Client& omar = mesh_->Connect("omar");
  omar.Send("walk", {{"speed", 20}});
  AwaitSight(ines, omar.character());
  AwaitSight(omar, omar.character());
  std::vector<std::string> workers;
  for (int tick = 0; tick < 4 * kSecond; ++tick) {
    if (tick == kSecond) ASSERT_TRUE(mesh_->StartMove("east", "w3"));
    mesh_->Step();
    ASSERT_TRUE(ines.view().Contains(omar.character()));
    ASSERT_TRUE(omar.view().Contains(omar.character()));
    workers.push_back(HeroOf("omar").worker);
  }
  for (const char* worker : {"w1", "w2", "w3"}) EXPECT_THAT(workers, Contains(worker));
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

TEST(PlayerDeclarationsTest, AGameWithoutCharactersRefusesALogin) {
  Mesh mesh(Game(), {.world = kWorld});
  EXPECT_EQ(mesh.Connect("ines").closed()->reason, CloseReason::kUnavailable);
}

TEST(PlayerDeclarationsTest, AWrongOneIsNamed) {
  const auto error_of = [](const std::function<void(Game&)>& declare) -> std::string {
    Game game;
    declare(game);
    try {
      const Mesh mesh(game, {.world = kWorld});
    } catch (const testing::Error& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(error_of([](Game& game) {
                game.AddCharacters(game.AddKind<Hero>("ghost", {.transient = true}));
              }),
              HasSubstr("\"ghost\" is that of characters"));
  EXPECT_THAT(error_of([](Game& game) { game.AddCommand<Pace>("walk", {.per_second = 0}); }),
              HasSubstr("\"walk\" needs a finite per_second"));
  EXPECT_THAT(error_of([](Game& game) { game.AddProfile("far", {.budget = 1}); }),
              HasSubstr("\"far\" needs a budget"));
}

}  // namespace
}  // namespace tessera
