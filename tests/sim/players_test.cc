// Stories of players that need a mesh's real timing, its planner or its store.
#include "orchestrator/leases/diagnostic_actions.h"
#include "orchestrator/store/characters.h"
#include "tests/sim/scenario.h"

namespace tessera::sim {
namespace {

using ::testing::ElementsAre;
using ClientState = client::Core::State;

struct Gesture {};

// Two rooms. Lodgers enter the one that their role names, and stand still.
class Inn final : public Workload {
 public:
  // What a tick of the west room costs.
  explicit Inn(const Duration& cost) : cost_(cost) {}

  std::string WorldFile() const override {
    return "[world]\ntick_hz = 20\n[grid]\ncell_size = [10, 10, 10]\ncells = [2, 1, 1]\n";
  }

  Game MakeGame(CheckedCluster& /*cluster*/, WorkerProcess& worker) const override {
    Game game;
    const auto lodgers = game.AddKind<int>("lodger");
    const auto knock = game.AddCommand<Gesture>("knock");
    game.AddCommand<Gesture>("evict", {.roles = {"landlord"}});
    game.AddCharacters(lodgers, [](Container&, Login<int> login) {
      login.place.position = {login.role == "east" ? 15.0 : 5.0, 5, 5};
    });
    game.OnTick([=, this, &worker](Container& container) {
      if (container.box().center.x < 10) worker.Work(cost_);
      for (auto& command : container.Commands(knock)) {
        ++container.Find(lodgers, command.character)->state;
      }
    });
    return game;
  }

  Duration LongestStandstill() const override { return Duration::max(); }

 private:
  const Duration& cost_;
};

class LodgingTest : public Scenario {
 protected:
  void SetUp() override {
    Start({.workers = 2,
           .workload = std::make_shared<Inn>(west_cost_),
           .overrides = {"cost.capacity_saturation=0.5"}});
    gateway_ = &cluster().StartGateway("g1");
  }

  // Returns once it is playing, or has been refused.
  ClientProcess& LogIn(const std::string& name, const std::string& room = "west") {
    ClientProcess& client = cluster().StartClient(name, {.role = room});
    Await([&] {
      return client.state() == ClientState::kPlaying || client.state() == ClientState::kEnded;
    });
    return client;
  }

  void Send(ClientProcess& client, const std::string& command) {
    ASSERT_TRUE(client.Send(command));
    Await([&] { return client.unsettled() == 0; });
  }

  absl::StatusOr<store::SavedCharacter> FindSaved(const std::string& name) {
    return store::FindSavedCharacter(cluster().disk().truth(), CharacterId(name));
  }

  Duration west_cost_{};
  GatewayProcess* gateway_ = nullptr;
};

TEST_F(LodgingTest, AFullContainerRefusesALoginButNotAPlayerWhoIsInIt) {
  ClientProcess& ines = LogIn("ines");
  west_cost_ = 30ms;
  Await([&] { return !State().at_capacity().empty(); });
  cluster().RunFor(100ms);
  EXPECT_EQ(LogIn("omar").closed().value_or(client::Closed()).reason, CloseReason::kContainerFull);
  EXPECT_EQ(LogIn("maud", "east").state(), ClientState::kPlaying);
  ines.Resume();
  Send(ines, "knock");
  EXPECT_EQ(LogIn("ines").state(), ClientState::kPlaying);

  west_cost_ = 0ms;
  Await([&] { return State().at_capacity().empty(); });
  cluster().RunFor(100ms);
  EXPECT_EQ(LogIn("omar").state(), ClientState::kPlaying);
}

TEST_F(LodgingTest, PlayersWrittenCountsEachSaveOfAChangeButNotTheOneOnDisconnecting) {
  const auto written = [&] { return ledger().world().period().players_written(); };
  ClientProcess& ines = LogIn("ines");
  cluster().RunFor(3s);
  EXPECT_EQ(written(), 1);
  for (std::uint64_t knocks = 1; knocks <= 2; ++knocks) {
    Send(ines, "knock");
    cluster().RunFor(3s);
    EXPECT_EQ(written(), 1 + knocks);
  }
  ines.LogOut();
  cluster().RunFor(6s);
  EXPECT_FALSE(FindSaved("ines").value().character.has_session());
  EXPECT_EQ(written(), 3);
}

TEST_F(LodgingTest, TheStoreFindsACharacterByIdWhetherItIsOnlineOrNot) {
  EXPECT_TRUE(absl::IsNotFound(FindSaved("ines").status()));
  ClientProcess& ines = LogIn("ines", "east");
  cluster().RunFor(3s);
  const store::SavedCharacter online = FindSaved("ines").value();
  EXPECT_EQ(online.kind, "lodger");
  EXPECT_EQ(online.container, "cell_1_0_0");
  EXPECT_TRUE(online.character.has_session());

  ines.LogOut();
  cluster().RunFor(6s);
  const store::SavedCharacter offline = FindSaved("ines").value();
  EXPECT_EQ(offline.character.name(), "ines");
  EXPECT_EQ(offline.position, (Vec3{15, 5, 5}));
  EXPECT_FALSE(offline.character.has_session());
  EXPECT_EQ(ledger().leases().size(), 2);
}

TEST_F(LodgingTest, NoClientIsBlamedForAQuietWorldOrAGatewaysOwnStall) {
  ClientProcess& ines = LogIn("ines");
  cluster().RunFor(40s);
  gateway_->Pause(3s);
  cluster().RunFor(20s);
  EXPECT_FALSE(ines.closed());
  Send(ines, "knock");
}

TEST_F(LodgingTest, AConnectionThatWasGivenUpWhileJoiningReplacesNobody) {
  cluster().StartGateway("g2");
  gateway_->Pause(2s);
  ClientProcess& ines = cluster().StartClient("ines", {.gateway = "g1"});
  cluster().RunFor(100ms);
  ines.Vanish();
  ines.Resume("g2");
  cluster().RunFor(5s);
  EXPECT_EQ(ines.state(), ClientState::kPlaying);
  Send(ines, "knock");
}

TEST_F(LodgingTest, AGatewayThatCannotReachTheCharactersWorkerSendsItsClientOnInTime) {
  ClientProcess& ines = LogIn("ines");
  const GatewayProcess& other = cluster().StartGateway("g2");
  cluster().network().Cut(other, *OwnerOf("cell_0_0_0"), 20s);
  ines.Resume("g2");
  EXPECT_LT(Await([&] { return ines.state() == ClientState::kPlaying; }), 4s);
  EXPECT_EQ(ines.gateway(), "g1");
}

TEST_F(LodgingTest, ALoginOutwaitsALongAbsenceOfTheOrchestrator) {
  cluster().RunFor(1s);
  cluster().orchestrator_downtime = 35s;
  cluster().leader().Kill();
  EXPECT_EQ(LogIn("ines").state(), ClientState::kPlaying);
}

TEST_F(LodgingTest, EveryCloseCarriesItsReasonInAMessageAndInTheCloseCode) {
  const auto expect_closed = [&](const ClientProcess& client, CloseReason reason) {
    Await([&] { return client.close_code() != 0; });
    EXPECT_EQ(client.close_code(), 4000 + Raw(reason));
    EXPECT_EQ(client.closed().value().reason, reason);
    EXPECT_FALSE(client.closed().value().text.empty());
  };
  const ClientProcess& first = LogIn("ines");
  ClientProcess& second = cluster().StartClient("ines", {});
  expect_closed(first, CloseReason::kReplaced);
  Await([&] { return second.state() == ClientState::kPlaying; });
  second.SendBytes("?");
  expect_closed(second, CloseReason::kMalformed);
  const ClientProcess& third = LogIn("omar");
  gateway_->Drain();
  expect_closed(third, CloseReason::kGatewayDraining);
}

// As "stage outcome reason".
std::vector<std::string> StoryOf(const v1::DiagnosticSnapshot& snapshot, const std::string& id) {
  std::vector<std::string> story;
  for (const v1::DiagnosticEvent& event : snapshot.events()) {
    if (event.correlation_id() != id) continue;
    story.push_back(event.stage() + " " + event.outcome() + " " + event.reason_code());
  }
  return story;
}

TEST_F(LodgingTest, OneCorrelationIdFollowsACommandFromGatewayToWorker) {
  ClientProcess& ines = LogIn("ines");
  diagnostics::Recorder& gateway = gateway_->core().diagnostics();
  diagnostics::Recorder& worker = OwnerOf("cell_0_0_0")->core()->diagnostics();
  v1::SetDiagnosticsRequest request;
  request.set_verbose(true);
  cluster().Ask<v1::SetDiagnosticsResponse>(request);
  Await([&] { return gateway.verbose() && worker.verbose(); });
  const auto send = [&](const std::string& command) {
    Send(ines, command);
    const v1::DiagnosticEvent last = *gateway.Snapshot().events().rbegin();
    EXPECT_EQ(last.entity(), command);
    return last.correlation_id();
  };
  const std::string knock = send("knock");
  const std::string evict = send("evict");
  EXPECT_THAT(StoryOf(gateway.Snapshot(), knock),
              ElementsAre("received pending accepted", "sent accepted accepted",
                          "settled executed executed"));
  EXPECT_THAT(StoryOf(worker.Snapshot(), knock), ElementsAre("applied executed executed"));
  EXPECT_EQ(StoryOf(gateway.Snapshot(), evict).back(), "settled rejected wrong_role");
  EXPECT_THAT(StoryOf(worker.Snapshot(), evict), ElementsAre("applied rejected wrong_role"));
  EXPECT_EQ(gateway.Snapshot().active_pending(), 0);
  EXPECT_THAT(gateway.Snapshot().SerializeAsString(), ::testing::Not(::testing::HasSubstr("ines")));
}

}  // namespace
}  // namespace tessera::sim
