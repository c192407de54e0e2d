// Workers that are killed, paused or told to stop.

#include "tests/e2e/faults/fault_test.h"

namespace tessera::e2e {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

using WorkerFaultTest = FaultTest;

TEST_P(EitherStoreTest, APausedWorkerIsFencedAndDoesNoHarmWhenItWakes) {
  Set("mesh.worker_timeout_seconds", "2");
  StartMesh(3);
  worker(2).Signal(SIGSTOP);
  AwaitSettled(2);
  EXPECT_EQ(Fences("silent"), 1);

  worker(2).Signal(SIGCONT);
  EXPECT_EQ(worker(2).AwaitExit(), kExitFenced);
  ExpectSameEntities();
}

TEST_P(EitherStoreTest, TwoWorkersThatDieTogetherLoseNoEntity) {
  StartMesh(3);
  AwaitSaves(2);
  worker(1).Signal(SIGKILL);
  worker(2).Signal(SIGKILL);
  AwaitSettled(1);
  EXPECT_EQ(Fences("exited"), 2);
  ExpectSameEntities();
}

TEST_F(WorkerFaultTest, SignalsFromOutsideNeverQuarantineAContainer) {
  // The workers spend all their time in one container's code, so that is where signals find them.
  Set("game.fault", "hang");
  Set("game.fault_container", "cell_0_0_0");
  Set("game.fault_file", sandbox().folder() / "fault");
  Set("mesh.hang_timeout_seconds", "600");
  StartMesh(1);
  Process* victim = &worker(1);
  for (const int signal : {SIGSEGV, SIGSEGV, SIGABRT, SIGABRT, SIGKILL, SIGKILL}) {
    const std::filesystem::path fault = sandbox().WriteFile("fault", "");
    victim->AwaitOutput("misbehaving");
    victim->Signal(signal);
    EXPECT_NE(victim->AwaitExit(), 0);
    std::filesystem::remove(fault);
    victim = &StartWorker("w1");
    AwaitState("its successor", [&](const State& state) {
      return IsSettled(state, 1) && std::cmp_equal(state.workers(0).pid(), victim->pid());
    });
    ASSERT_THAT(GetState().quarantined(), IsEmpty());
  }
  EXPECT_EQ(Fences("crashed"), 0);
  ExpectSameEntities();
}

TEST_F(WorkerFaultTest, UnderDebugAStoppedWorkerIsLeftAlone) {
  Set("mesh.worker_timeout_seconds", "1");
  Set("mesh.hang_timeout_seconds", "1");
  Up(2, {"--debug"});
  const State before = AwaitSettled(2);
  ids_ = SavedIds();
  const auto stopped = static_cast<pid_t>(WorkerIn(before, "w1").pid());

  ASSERT_EQ(kill(stopped, SIGSTOP), 0);
  AwaitTicking(WorkerIn(before, "w2"), 2.5);
  ASSERT_EQ(kill(stopped, SIGCONT), 0);
  AwaitSaves(2);
  ExpectSameEntities();
  EXPECT_EQ(WorkerIn(AwaitSettled(2), "w1").pid(), stopped);
}

TEST_F(WorkerFaultTest, ADrainingWorkerIsNotReady) {
  // The drain lasts until the heir has its content.
  const std::filesystem::path content = sandbox().WriteFile("content", "");
  Set("game.content_file", content);
  StartMesh(2);
  const std::string address = WorkerIn(GetState(), "w1").http_address();
  AwaitReadiness(address, 200);

  std::filesystem::remove(content);
  worker(1).Signal(SIGTERM);
  AwaitReadiness(address, 503);
  EXPECT_EQ(Get(address, "/healthz").status, 200);

  sandbox().WriteFile("content", "");
  EXPECT_EQ(worker(1).AwaitExit(), 0);
  AwaitSettled(1);
  ExpectSameEntities();
}

TEST_F(WorkerFaultTest, AWorkerThatIsEndedBeforeItCanSaveSaysSoAndFails) {
  StartMesh(1).Kill();
  worker(1).Signal(SIGTERM);
  worker(1).AwaitErrors("draining");
  worker(1).Signal(SIGTERM);
  EXPECT_EQ(worker(1).AwaitExit(), kExitFailed);
  EXPECT_THAT(worker(1).Errors(), HasSubstr("changes since the last save are lost"));

  StartOrchestrator(1);
  StartWorker("w2");
  AwaitState("the heir", [](const State& state) {
    return IsSettled(state, 1) && FindWorker(state, "w2") != nullptr;
  });
  ExpectSameEntities();
}

TEST_F(WorkerFaultTest, AQuietMeshKeepsItsStreams) {
  Set("game.speed", "0");
  Set("saves.flush_seconds", "3600");
  Set("mesh.worker_timeout_seconds", "2");
  StartMesh(2);
  Process& follower = StartTessera({"events", "--follow"});

  AwaitTicking(WorkerIn(GetState(), "w1"), 3);
  EXPECT_TRUE(IsSettled(GetState(), 2));
  EXPECT_THAT(worker(1).Errors(), testing::Not(HasSubstr("no stream")));
  Tessera({"stop"});
  EXPECT_EQ(follower.AwaitExit(), 0);
  EXPECT_THAT(follower.Output(), HasSubstr("shutdown"));
  EXPECT_THAT(follower.Errors(), IsEmpty());
}

}  // namespace
}  // namespace tessera::e2e
