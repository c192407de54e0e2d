// Characters and their records, online and offline.
#include <array>

#include "tests/harness/fair.h"

namespace tessera::fair {
namespace {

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
    EXPECT_EQ(HeroOf("ines").position.x, visit == 1 ? -2 : 10.0 * (visit - 1));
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
  Pay("ines", "omar", 7);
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

TEST_F(PlayersTest, AMessageToANameThatHasNeverLoggedInComesBackAndLeavesNothingBehind) {
  Start();
  mesh_->Connect("ines");
  Pay("ines", "nobody", 7);
  ASSERT_TRUE(mesh_->RunUntil([&] { return HeroOf("ines").state.gold == 100; }, 10 * kSecond));
  EXPECT_EQ(mesh_->SavedEntities(heroes_).size(), 1);
  EXPECT_TRUE(mesh_->RunUntil([&] { return mesh_->Containers().size() == 2; }, 60 * kSecond));
}

TEST_F(PlayersTest, AMessageThatMeetsAFirstLoginIsHandledOrComesBackButNeverBoth) {
  Start();
  mesh_->Connect("ines");
  constexpr int kNewcomers = 12;
  for (int number = 0; number < kNewcomers; ++number) Pay("ines", "p" + std::to_string(number), 1);
  for (int number = 0; number < kNewcomers; ++number) {
    const std::string name = "p" + std::to_string(number);
    mesh_->Step(kSecond / 3);
    mesh_->Connect(name);
    Pay("ines", name, 5);
  }
  mesh_->Step(10 * kSecond);
  std::uint32_t gold = 0;
  for (const auto& hero : mesh_->Entities(heroes_)) gold += hero.state.gold;
  EXPECT_EQ(gold, 100 * (kNewcomers + 1));
  EXPECT_EQ(HeroOf("p0").state.gold, 106);
  EXPECT_EQ(HeroOf("p11").state.gold, 105);
}

TEST_F(PlayersTest, ACrashTakesTheRecordBackExactlyAsFarAsTheState) {
  Start();
  Client& ines = mesh_->Connect("ines");
  ines.Send("walk", {{"speed", 20}});
  for (const int ticks : {40, 47, 55}) {
    Count(ines, ticks);
    mesh_->Kill(HeroOf("ines").worker);
    Once("ines", [&](Container& container, Session session) {
      const Hero& hero = container.Find(heroes_, session.character())->state;
      EXPECT_GT(hero.last_number, 0);
      EXPECT_EQ(container.RecordOf(diary_, session.character())->last_number, hero.last_number);
    });
  }
}

TEST_F(PlayersTest, ARecordIsMigratedFromAnOlderVersionAndOtherwiseKeptAsItIs) {
  Start();
  mesh_->Connect("ines");
  const auto upgrade = [](const OldState& old) {
    return std::optional<std::uint64_t>(old.As<Diary>().value().logins * 10);
  };
  const RecordType<std::uint64_t> second("diary", {.version = 2, .migrate = upgrade});
  Once("ines", [&](Container& container, Session session) {
    const EntityId id = session.character();
    EXPECT_FALSE(container.RecordOf(RecordType<Diary>("ledger"), id));
    EXPECT_FALSE(container.RecordOf(RecordType<Diary>("diary", {.version = 2}), id));
    EXPECT_EQ(container.RecordOf(second, id), 10);
    using Tome = std::array<char, kMaxCharacterRecordBytes + 1>;
    EXPECT_FALSE(container.SetRecord(RecordType<Tome>("diary"), id, Tome()));
    EXPECT_TRUE(container.SetRecord(second, id, std::uint64_t{11}));
    EXPECT_FALSE(container.RecordOf(diary_, id));
    EXPECT_EQ(container.RecordOf(second, id), 11);
  });
}

TEST_F(PlayersTest, ACharacterThatIsOfflineHasNoLease) {
  Start();
  for (const char* name : {"ines", "omar", "maud"}) mesh_->Connect(name).LogOut();
  for (const char* name : {"ines", "omar", "maud"}) AwaitRest(name);
  mesh_->Step();
  EXPECT_THAT(mesh_->Containers(), ElementsAre("west", "east"));
  EXPECT_THAT(mesh_->State(), HasSubstr(R"("idleContainers":0)"));
  EXPECT_EQ(mesh_->SavedEntities(heroes_).size(), 3);
}

TEST_F(PlayersTest, ACharacterReturnsToAnInstanceThatHasComeToRestWithoutIt) {
  Start();
  Client& ines = mesh_->Connect("ines");
  Once("ines", [](Container& container, Session session) {
    container.Teleport(session.character(), {{2, 0, 3}, {"cellar", 9}});
  });
  ASSERT_TRUE(mesh_->RunUntil([&] { return HeroOf("ines").scope == "cellar/9"; }));
  ines.LogOut();
  ASSERT_TRUE(mesh_->RunUntil([&] { return mesh_->Containers().size() == 2; }));
  Client& again = mesh_->Connect("ines");
  EXPECT_EQ(HeroOf("ines").scope, "cellar/9");
  EXPECT_EQ(HeroOf("ines").position, (Vec3{2, 0, 3}));
  AwaitSight(again, again.character());
}

TEST_F(PlayersTest, ARiderIsCommandedAcrossASeamAndReturnsWhereItLeftTheWorld) {
  const auto rafts = game_.AddKind<int>("raft", {.deck = Deck{.size = {4, 4, 4}}});
  game_.OnSeed([&](Seeder& seeder) { seeder.Spawn(rafts, {-2.5, 0, 0}); });
  Start();
  Client& ines = mesh_->Connect("ines");
  ASSERT_TRUE(mesh_->RunUntil([&] { return HeroOf("ines").carrier != EntityId{}; }, kSecond));
  also_ = [&](Container& container) {
    for (auto raft : container.Entities(rafts)) raft.position.x += 0.5;
  };
  Count(ines, kSecond);
  also_ = nullptr;
  AwaitSettled(ines);
  EXPECT_EQ(numbers_, AllSent());
  const testing::Entity<Hero> aboard = HeroOf("ines");
  EXPECT_EQ(aboard.worker, "w2");

  ines.LogOut();
  AwaitRest("ines");
  mesh_->Connect("ines");
  mesh_->Step(3);
  EXPECT_EQ(HeroOf("ines").position, aboard.position);
  EXPECT_EQ(HeroOf("ines").carrier, aboard.carrier);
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
}  // namespace tessera::fair
