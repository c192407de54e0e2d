// Stores that fail, move or meet another build or geometry, and a short run of every fault at once.

#include <sys/resource.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "tests/e2e/faults/fault_test.h"
#include "tests/e2e/harness/chaos.h"

namespace tessera::e2e {

INSTANTIATE_TEST_SUITE_P(Engines, EitherStoreTest, testing::ValuesIn(store::kEngines),
                         testing::PrintToStringParamName());

namespace {

using testing::Each;
using testing::HasSubstr;
using testing::SizeIs;

class StoreFaultTest : public FaultTest {
 protected:
  // From 8 by 8 cells to 2 by 2, over the same ground.
  void CoarsenGrid() {
    Set("grid.cells", "[2, 1, 2]");
    Set("grid.cell_size", "[800, 200, 800]");
  }

  void ExpectEveryEntityInItsCoarseCell() {
    for (const std::string& line : Lines(Tessera({"save", "export"}))) {
      const Json entity(line);
      const std::vector<Json> position = entity["position"].Items();
      const auto cell = [&](int axis) { return position[axis].Number() < 800 ? 0 : 1; };
      ASSERT_EQ(entity["container"].Text(), absl::StrCat("cell_", cell(0), "_0_", cell(2)));
    }
  }

  std::vector<double> BeaconHeights() {
    std::vector<double> heights;
    for (const std::string& line : Lines(Tessera({"save", "export"}))) {
      if (absl::StrContains(line, "beacon")) {
        heights.push_back(Json(line)["position"].Items()[1].Number());
      }
    }
    return heights;
  }

  void RunAndStop(const std::string& build) {
    UseTrialGame(build);
    Up(2);
    AwaitSaves(2);
    if (ids_.empty()) ids_ = SavedIds();
    // An audit finds nothing missing, whatever the build can read.
    LiveIds();
    Tessera({"stop"});
    EXPECT_TRUE(SavedIds() == ids_);
  }

  void ExpectOutageToShowAndHeal(absl::FunctionRef<void()> fail, absl::FunctionRef<void()> mend) {
    Tessera({"hold", "cell_0_0_0"});
    const v1::WorkerState w1 = WorkerIn(GetState(), "w1");

    fail();
    AwaitReadiness(file().http_address, 503);
    AwaitReadiness(w1.http_address(), 503);
    EXPECT_EQ(Metric("tessera_store_healthy"), 0);
    EXPECT_THAT(Tessera({"status"}), testing::HasSubstr("FAILING"));
    EXPECT_FALSE(client().Hold("cell_1_0_1", 60).ok());
    AwaitTicking(w1, 1);

    mend();
    AwaitReadiness(file().http_address, 200);
    AwaitReadiness(w1.http_address(), 200);
    EXPECT_EQ(Metric("tessera_store_healthy"), 1);
    ExpectNobodyEvicted();
    EXPECT_THAT(GetState().holds(), SizeIs(1));
  }
};

TEST_F(StoreFaultTest, AFullDiskShowsAndHealsAndLosesNothing) {
  const pid_t orchestrator = StartMesh(2).pid();
  rlimit before{};
  ASSERT_EQ(prlimit(orchestrator, RLIMIT_FSIZE, nullptr, &before), 0);
  const rlimit full{0, before.rlim_max};
  ExpectOutageToShowAndHeal([&] { prlimit(orchestrator, RLIMIT_FSIZE, &full, nullptr); },
                            [&] { prlimit(orchestrator, RLIMIT_FSIZE, &before, nullptr); });
}

TEST_F(StoreFaultTest, AStoppedPostgresShowsAndHealsAndLosesNothing) {
  store::PostgresServer& server = store::PostgresServer::Shared();
  const absl::Cleanup leave_running = [&] { server.Start(); };
  UseNewStore(store::Engine::kPostgres);
  Process& leader = StartMesh(2);
  LaunchOrchestrator(2).AwaitErrors("standing by");
  ExpectOutageToShowAndHeal([&] { server.Stop(); }, [&] { server.Start(); });
  EXPECT_EQ(file().pid, leader.pid());
}

TEST_F(StoreFaultTest, ABackupOfARunningWorldMovesFromSqliteToPostgres) {
  StartMesh(2);
  AwaitSaves(2);
  const std::string backup = sandbox().folder() / "backup.db";
  Tessera({"save", "backup", backup});
  Tessera({"stop"});

  UseNewStore(store::Engine::kPostgres);
  Tessera({"save", "restore", backup});
  EXPECT_TRUE(SavedIds() == ids_);
  Up(2);
  ExpectSameEntities();
}

TEST_F(StoreFaultTest, AChangedGeometryRehomesEveryEntity) {
  Set("game.speed", "0");
  RunAndStop("");
  CoarsenGrid();
  Up(2);
  EXPECT_EQ(AwaitSettled(2).containers(), 4);
  ExpectSameEntities();
  ExpectEveryEntityInItsCoarseCell();
}

TEST_F(StoreFaultTest, WorkersOfTheOldGeometrySaveAndAskToBeRestarted) {
  StartMesh(2).Kill();
  CoarsenGrid();
  StartOrchestrator(2);
  EXPECT_EQ(worker(1).AwaitExit(), kExitRestart);
  EXPECT_EQ(worker(2).AwaitExit(), kExitRestart);
  // Before they walk on: within the hysteresis, an entity need not be in the cell that holds it.
  AwaitState("the new geometry", [](const State& state) { return state.workers().empty(); });
  Await("re-homing", [&] { return !absl::StrContains(Tessera({"save", "export"}), "cell_7"); });
  ExpectEveryEntityInItsCoarseCell();

  StartWorker("w1");
  StartWorker("w2");
  AwaitSettled(2);
  ExpectSameEntities();
}

TEST_F(StoreFaultTest, AKindOutlivesABuildThatLacksItAndMigratesInANewerOne) {
  RunAndStop("");
  ASSERT_THAT(BeaconHeights(), SizeIs(16));
  RunAndStop("lesser");
  EXPECT_THAT(BeaconHeights(), Each(0));
  RunAndStop("newer");
  EXPECT_THAT(BeaconHeights(), Each(7.5));
}

TEST_F(StoreFaultTest, AnOrchestratorDoesNotFallBackToSqliteInAFolderThatUsedAnotherStore) {
  UseStore(store::NewStoreUrl(store::Engine::kPostgres));
  RunAndStop("");
  UseStore("");
  Process& refused = LaunchOrchestrator(1);
  EXPECT_EQ(refused.AwaitExit(), kExitBadUsage);
  EXPECT_THAT(refused.Errors(), HasSubstr("last used the store postgres"));
}

TEST_F(StoreFaultTest, DormantEntitiesAreCounted) {
  RunAndStop("");
  UseTrialGame("lesser");
  Up(1);
  AwaitState("16 dormant beacons",
             [](const State& state) { return WorkerIn(state, "w1").dormant() == 16; });
}

TEST_F(StoreFaultTest, AStoreIsBoundToItsWorldsNameOnlyOnceItIsSeeded) {
  Set("world.name", "mistake");
  Process& orchestrator = StartOrchestrator(1);
  Await("the world file to be stored",
        [&] { return Get(file().http_address, "/readyz").status == 200; });
  orchestrator.Signal(SIGTERM);
  orchestrator.AwaitExit();

  Set("world.name", "meant");
  RunAndStop("");
  Set("world.name", "another");
  Process& refused = LaunchOrchestrator(1);
  EXPECT_EQ(refused.AwaitExit(), kExitBadUsage);
  EXPECT_THAT(refused.Errors(), HasSubstr("the store holds the world"));
}

TEST_P(EitherStoreTest, RandomKillsAndPausesLeaveTheSameEntities) {
  Set("mesh.worker_timeout_seconds", "1");
  const ChaosReport report =
      RunChaos(*this, {.faults = 10,
                       .workers = 3,
                       .orchestrators = GetParam() == store::Engine::kPostgres ? 2 : 1,
                       .spacing = std::chrono::seconds(1)});
  EXPECT_GT(report.worker_kills, 0);
  EXPECT_GT(report.orchestrator_kills + report.orchestrator_pauses, 0);
}

}  // namespace
}  // namespace tessera::e2e
