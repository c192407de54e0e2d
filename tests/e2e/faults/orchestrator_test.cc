// Orchestrators that stall, die or are cut off, with and without a standby.

#include "tests/e2e/faults/fault_test.h"
#include "tests/e2e/harness/proxy.h"

namespace tessera::e2e {
namespace {

using testing::HasSubstr;

using OrchestratorFaultTest = FaultTest;

TEST_P(EitherStoreTest, AnOrchestratorThatStallsPastTheWorkerTimeoutEvictsNobody) {
  Set("mesh.worker_timeout_seconds", "2");
  Process& orchestrator = StartMesh(2);
  const v1::WorkerState w1 = WorkerIn(GetState(), "w1");

  orchestrator.Signal(SIGSTOP);
  AwaitTicking(w1, 2.5);
  orchestrator.Signal(SIGCONT);
  ExpectNobodyEvicted();
}

TEST_F(OrchestratorFaultTest, ASecondOrchestratorOnOneSqliteFileIsRefused) {
  Process& first = StartMesh(1);
  Process& second = LaunchOrchestrator(1);
  EXPECT_EQ(second.AwaitExit(), kExitBadUsage);
  EXPECT_THAT(second.Errors(), HasSubstr("another orchestrator is using this store"));
  EXPECT_EQ(file().pid, first.pid());
  ExpectNobodyEvicted();
}

TEST_F(OrchestratorFaultTest, WorkersFollowTheDataFolderToARestartedOrchestratorsNewPort) {
  Process& first = StartMesh(1);
  first.Signal(SIGTERM);
  EXPECT_EQ(first.AwaitExit(), kExitDone);
  const Process& second = LaunchOrchestrator(1);
  Await("the second to lead", [&] { return file().pid == second.pid(); });
  ExpectNobodyEvicted();
}

TEST_F(OrchestratorFaultTest, AWorkerWhoseNameIsTakenSaysSoAndJoinsOnceItIsFree) {
  StartMesh(1);
  Process& twin = StartWorker("w1");
  twin.AwaitErrors("another worker has this name");
  kill(static_cast<pid_t>(WorkerIn(GetState(), "w1").pid()), SIGTERM);
  twin.AwaitErrors("attached");
  EXPECT_EQ(WorkerIn(AwaitSettled(1), "w1").pid(), twin.pid());
}

// Only the leader reaches the database through the proxy.
class StandbyTest : public FaultTest {
 protected:
  void SetUp() override {
    Set("mesh.worker_timeout_seconds", "2");
    Set("saves.event_minutes", "0.005");
    const std::string url = store::NewStoreUrl(store::Engine::kPostgres);
    UseStore(proxy_.Through(url));
    leader_ = &StartOrchestrator(2);
    UseStore(url);
    standby_ = &LaunchOrchestrator(2);
    standby_->AwaitErrors("standing by");
    UseOrchestrators({ListenersOf(*leader_).grpc, ListenersOf(*standby_).grpc});
    StartWorkers(2);
    follower_ = &StartTessera({"events", "--follow"});
    follower_->AwaitOutput("checkpoint");
  }

  void ExpectEverybodyToFindTheStandby() {
    Await("the standby to lead", [&] { return file().pid == standby_->pid(); });
    ExpectNobodyEvicted();
    Tessera({"hold", "cell_0_0_0"});
    EXPECT_EQ(Metric("tessera_holds"), 1);
    follower_->AwaitOutput(Events().back());
  }

  void ExpectEachEventOnceUntilTheWorldStops() {
    Tessera({"stop"});
    EXPECT_EQ(follower_->AwaitExit(), 0);
    EXPECT_EQ(Lines(follower_->Output()), Events());
    EXPECT_TRUE(SavedIds() == ids_);
  }

  Proxy proxy_{store::PostgresServer::SocketIn(store::PostgresServer::Shared().folder())};
  Process* leader_ = nullptr;
  Process* standby_ = nullptr;
  Process* follower_ = nullptr;
};

TEST_F(StandbyTest, TakesOverFromALeaderThatIsKilled) {
  EXPECT_EQ(Get(ListenersOf(*standby_).http, "/readyz").status, 503);
  leader_->Kill();
  ExpectEverybodyToFindTheStandby();
  ExpectEachEventOnceUntilTheWorldStops();
}

TEST_F(StandbyTest, OutlivesAStopAndResumesTheWorldWhenWorkersCome) {
  Tessera({"stop"});
  for (Process* process : {leader_, &worker(1), &worker(2), follower_}) {
    EXPECT_EQ(process->AwaitExit(), 0);
  }
  EXPECT_THAT(Lines(follower_->Output()).back(), HasSubstr("shutdown"));

  StartWorker("w1");
  StartWorker("w2");
  AwaitSettled(2);
  ExpectSameEntities();
}

TEST_F(StandbyTest, TakesOverFromAPausedLeaderWhichWritesNothingWhenItWakes) {
  leader_->Signal(SIGSTOP);
  // A write that awaits the old leader alone, in its socket.
  sandbox().Start({Program("tessera"),
                   {"hold", "cell_1_0_1", "--data", data_folder(), "--orchestrator",
                    ListenersOf(*leader_).grpc}});
  ExpectEverybodyToFindTheStandby();

  leader_->Signal(SIGCONT);
  EXPECT_EQ(leader_->AwaitExit(), kExitRestart);
  ExpectNobodyEvicted();
  // What the store holds shows once a third orchestrator has read it.
  standby_->Kill();
  StartOrchestrator(2);
  EXPECT_EQ(AwaitSettled(2).holds_size(), 1);
  ExpectEachEventOnceUntilTheWorldStops();
}

TEST_F(StandbyTest, TakesOverFromALeaderThatIsCutOffFromTheDatabaseAlone) {
  proxy_.SetSilent(true);
  ExpectEverybodyToFindTheStandby();

  proxy_.SetSilent(false);
  EXPECT_EQ(leader_->AwaitExit(), kExitRestart);
  ExpectEachEventOnceUntilTheWorldStops();
}

}  // namespace
}  // namespace tessera::e2e
