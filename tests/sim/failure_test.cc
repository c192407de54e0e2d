// Stories of crashes, pauses and partitions. The checkers assert what the promises say; each story
// adds what is particular to it.
#include "common/process/exit_code.h"
#include "tests/sim/scenario.h"

namespace tessera::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using FailureTest = Scenario;

TEST_F(FailureTest, AKilledWorkersContainersAreSharedOutWithinAFractionOfASecond) {
  Start({.workers = 3, .workload = Walkers({.walkers = 200}), .restart_workers = false});
  const std::size_t first_had = ContainersOf("w2").size();
  const std::size_t second_had = ContainersOf("w3").size();
  Worker("w1").Kill();
  EXPECT_LT(Settle(), 250ms);
  EXPECT_GT(ContainersOf("w2").size(), first_had);
  EXPECT_GT(ContainersOf("w3").size(), second_had);
}

TEST_F(FailureTest, APausedWorkerWakesAfterItsContainersWereReassignedAndChangesNothing) {
  Start({.workload = Walkers({.speed = 30}), .restart_workers = false});
  WorkerProcess& sleeper = Worker("w1");
  sleeper.harmed = true;
  // It never hears that it is fenced, so it goes on ticking and handing over.
  cluster().network().Cut(cluster().leader(), sleeper, 8s);
  sleeper.Pause(4s);
  EXPECT_LT(Await([&] { return !ledger().IsLiving(sleeper.id()); }), 2200ms);
  Await([&] { return !sleeper.is_paused(); });
  const std::uint64_t sent = sleeper.core()->Stats().handovers.sent;
  Await([&] { return sleeper.core()->Stats().handovers.sent > sent; });
  Await([&] { return !sleeper.is_alive(); });
  EXPECT_EQ(sleeper.exit().value_or(worker::Exit()).code, kExitFenced);
}

TEST_F(FailureTest, AnOrchestratorThatStallsPastTheWorkerTimeoutEvictsNobody) {
  Start({});
  cluster().leader().Pause(20s);
  const std::uint64_t before = Handovers();
  cluster().RunFor(19s);
  EXPECT_GT(Handovers(), before + 20);
  cluster().RunFor(10s);
  EXPECT_EQ(ledger().world().fences(), 0);
}

TEST_F(FailureTest, AMoveDoesNotWaitForTheFormerSelfOfARestartedWorker) {
  Start({.workload = Walkers({.prepare_wait = 1s}), .restart_workers = false});
  const std::string container = ContainersOf("w1").front();
  ASSERT_TRUE(Move(container, "w2").ok());
  Worker("w2").Kill(/*silently=*/true);
  cluster().StartWorker("w2");
  EXPECT_LT(Await([&] { return State().moves().empty(); }), 2500ms);
  Settle();
  ASSERT_TRUE(Move(container, "w2").ok());
  Settle();
  EXPECT_EQ(OwnerOf(container), &Worker("w2"));
}

TEST_F(FailureTest, ASuccessorIsNotUnseatedByTheLateHelloOfItsFormerSelf) {
  Start({.restart_workers = false});
  WorkerProcess& former = cluster().StartWorker("w4");
  cluster().network().Cut(former, cluster().leader(), 2s);
  cluster().RunFor(100ms);
  former.Kill();
  const WorkerProcess& successor = cluster().StartWorker("w4");
  cluster().RunFor(5s);
  EXPECT_TRUE(ledger().IsLiving(successor.id()));
}

TEST_F(FailureTest, ASecondWorkerUnderOneNameIsRefused) {
  Start({.restart_workers = false});
  const WorkerProcess& twin = cluster().StartWorker("w1");
  Await([&] { return !twin.is_alive(); });
  EXPECT_THAT(twin.exit().value_or(worker::Exit()).reason, ::testing::HasSubstr("under that name"));
  EXPECT_EQ(ledger().world().fences(), 0);
}

TEST_F(FailureTest, AnAcknowledgementJustAfterItsDeadlineEndsTheMoveOnce) {
  Start({.workload = Walkers({.prepare_wait = 5060ms})});
  const std::string container = ContainersOf("w1").front();
  ASSERT_TRUE(Move(container, "w2").ok());
  cluster().RunFor(20s);
  EXPECT_EQ(moves().started, 1);
  EXPECT_EQ(moves().abandoned, 1);
  EXPECT_EQ(OwnerOf(container), &Worker("w1"));
  EXPECT_EQ(Worker("w2").core()->holdings().all().size(), ContainersOf("w2").size());
}

TEST_F(FailureTest, InheritingHundredsOfSlowContainersDoesNotKillTheHeir) {
  Start({.workers = 2,
         .workload = Walkers({.prepare_work = 30ms}),
         .overrides = {"grid.cells=[24,1,24]", "grid.cell_size=[1.25,10,1.25]"},
         .restart_workers = false});
  Worker("w1").Kill();
  // Preparing them takes twice the hang timeout.
  EXPECT_GT(Settle(), 8s);
  EXPECT_EQ(ContainersOf("w2").size(), cluster().geometry().size());
}

TEST_F(FailureTest, ALateSaveDoesNotReviveADeletedEntity) {
  Start({.workload = Walkers({.speed = 30, .deaths = 0.5}),
         .overrides = {"mesh.worker_timeout_seconds=9"}});
  // Its save is held up while the entities in it cross over and die elsewhere.
  WorkerProcess& late = Worker("w1");
  cluster().network().Cut(late, cluster().leader(), 5s);
  const std::uint64_t saves = late.core()->Stats().saved.saves;
  Await([&] { return late.core()->Stats().saved.saves > saves; });
  for (WorkerProcess* worker : cluster().LiveWorkers()) worker->Kill();
  Settle();
  EXPECT_EQ(ledger().world().fences(), 3);
}

TEST_F(FailureTest, AFailedReadIsNotTakenForAnEmptyContainer) {
  Start({.workers = 2, .restart_workers = false});
  Worker("w1").Kill();
  Await([&] { return ContainersOf("w2").size() == cluster().geometry().size(); });
  cluster().disk().Inflict(Disk::Trouble::kOutage, 3s);
  cluster().RunFor(2s);
  EXPECT_GT(Worker("w2").core()->Stats().save_failures, 0);
  EXPECT_FALSE(State().store_error().empty());
  Settle();
  cluster().RunFor(2s);
  EXPECT_EQ(Worker("w2").core()->Stats().entities, 40);
  EXPECT_EQ(State().store_error(), "");
}

TEST_F(FailureTest, WorkersReturnAfterALongAbsenceOfTheOrchestratorWellWithinTheirTimeout) {
  Start({});
  cluster().orchestrator_downtime = 45s;
  cluster().leader().Kill();
  Await([&] { return cluster().leader().is_alive(); });
  EXPECT_LT(Settle(), 500ms);
  EXPECT_EQ(ledger().world().fences(), 0);
}

TEST_F(FailureTest, TwoWorkersDieTogetherAndAThirdDuringTheirRecovery) {
  Start({.workers = 4, .workload = Walkers({.speed = 60}), .restart_workers = false});
  Worker("w1").Kill();
  Worker("w2").Kill();
  Await([&] { return !ledger().IsLiving(Worker("w1").id()); });
  Worker("w3").Kill();
  Settle();
  cluster().RunFor(1s);
  EXPECT_EQ(Worker("w4").core()->Stats().entities, 40);
}

TEST_F(FailureTest, OfTwoWorkersThatCannotReachEachOtherOneIsReplacedWithoutARollback) {
  Start({.workers = 2, .workload = Walkers({.speed = 30})});
  WorkerProcess& first = Worker("w1");
  WorkerProcess& second = Worker("w2");
  cluster().network().Cut(first, second, 1h);
  Await([&] { return !first.is_alive() || !second.is_alive(); });
  const WorkerProcess& replaced = first.is_alive() ? second : first;
  EXPECT_EQ(replaced.exit().value_or(worker::Exit()).code, kExitRestart);
  EXPECT_TRUE(ledger().HasFinished(replaced.id()));
}

TEST_F(FailureTest, AHungGameIsFencedThoughItsHeartbeatGoesOn) {
  Start({.restart_workers = false});
  Worker("w1").Hang(20s);
  EXPECT_LT(Await([&] { return !ledger().IsLiving(Worker("w1").id()); }), 4500ms);
  cluster().RunFor(20s);
  EXPECT_EQ(core().fencing().CountOf(orchestrator::Cause::kHung), 1);
}

TEST_F(FailureTest, AContainerThatKillsItsWorkersIsQuarantinedUntilReleased) {
  Start({.workers = 4, .restart_workers = false});
  cluster().poisoned_container = "cell_1_0_1";
  cluster().RunFor(10s);
  EXPECT_EQ(cluster().LiveWorkers().size(), 2);
  EXPECT_THAT(State().quarantined(), ElementsAre("cell_1_0_1"));
  cluster().leader().Kill();
  cluster().RunFor(5s);
  EXPECT_EQ(OwnerOf("cell_1_0_1"), nullptr);

  cluster().poisoned_container.clear();
  ASSERT_TRUE(Release("cell_1_0_1").ok());
  Await([&] { return OwnerOf("cell_1_0_1") != nullptr; });
}

TEST_F(FailureTest, AContainerThatNoWorkerCanPrepareIsQuarantinedAndNobodyIsFenced) {
  Start({.overrides = {"mesh.prepare_timeout_seconds=1"}, .restart_workers = false});
  cluster().unpreparable_container = "yard";
  OwnerOf("yard")->Kill();
  Await([&] { return !State().quarantined().empty(); });
  EXPECT_THAT(State().quarantined(), ElementsAre("yard"));
  EXPECT_EQ(ledger().world().fences(), 1);
  cluster().unpreparable_container.clear();
  ASSERT_TRUE(Release("yard").ok());
  Await([&] { return OwnerOf("yard") != nullptr; });
}

TEST_F(FailureTest, AWorkerLearnsFromTheNextLeaderThatItsLastSaveIsIn) {
  Start({.restart_workers = false, .standby = true});
  WorkerProcess& worker = Worker("w1");
  worker.Drain();
  const auto inspect = cluster().disk().on_commit;
  cluster().disk().on_commit = [&](bool touched_entities) {
    inspect(touched_entities);
    if (ledger().HasFinished(worker.id())) cluster().network().Isolate(cluster().leader(), 5s);
  };
  Await([&] { return ledger().HasFinished(worker.id()); });
  cluster().disk().on_commit = inspect;
  cluster().FailOver(/*linger=*/1s);
  EXPECT_LT(Await([&] { return !worker.is_alive(); }), 2s);
  EXPECT_EQ(worker.exit().value_or(worker::Exit{kExitFailed}).code, kExitDone);
}

TEST_F(FailureTest, ASlowStoreGetsNobodyEvicted) {
  Start({.workers = 12});
  cluster().extra_store_time = 1s;
  cluster().RunFor(60s);
  cluster().extra_store_time = 0s;
  cluster().RunFor(60s);
  EXPECT_EQ(ledger().world().fences(), 0);
}

TEST_F(FailureTest, AStopWaitsForWorkersThatAreAllOutOfReachAndLosesNothing) {
  Start({.workers = 2, .restart_workers = false});
  cluster().network().Isolate(cluster().leader(), 40s);
  cluster().RunFor(3s);
  EXPECT_EQ(State().workers(0).state(), "unreachable");
  EXPECT_TRUE(Ask<v1::StopResponse>(v1::StopRequest()).ok());
}

TEST_F(FailureTest, AStopOfWorkersThatAreAllLostEndsOnceANewOneIsHeard) {
  Start({.workers = 2, .restart_workers = false});
  for (WorkerProcess* worker : cluster().LiveWorkers()) worker->Kill(/*silently=*/true);
  cluster().timeline().After(20s, [&] { cluster().StartWorker("w3"); });
  EXPECT_TRUE(absl::IsDataLoss(Ask<v1::StopResponse>(v1::StopRequest()).status()));
}

TEST_F(FailureTest, KillsFromOutsideNeverQuarantine) {
  Start({});
  for (int kills = 0; kills < 10; ++kills) {
    OwnerOf("cell_1_0_1")->Kill();
    Settle();
  }
  EXPECT_THAT(State().quarantined(), IsEmpty());
}

TEST_F(FailureTest, WorkersLeaveADeposedLeaderThatStillAnswers) {
  Start({.standby = true});
  cluster().FailOver(/*linger=*/5s);
  EXPECT_LT(Settle(), 2500ms);
  cluster().RunFor(5s);
  EXPECT_EQ(ledger().world().fences(), 0);
}

TEST_F(FailureTest, SpawnsAreRefusedWhileTooMuchIsUnsavedAndResumeWithTheStore) {
  Start({.workload = Walkers({.speed = 10, .deaths = 0.05}), .max_unsaved_handovers = 25});
  const auto refused = [&] { return Worker("w1").core()->Stats().saved.spawns_refused; };
  ASSERT_EQ(refused(), 0);
  cluster().disk().Inflict(Disk::Trouble::kOutage, 40s);
  cluster().RunFor(42s);
  const std::uint64_t during_outage = refused();
  EXPECT_GT(during_outage, 0);
  cluster().RunFor(20s);
  EXPECT_EQ(refused(), during_outage);
}

TEST_F(FailureTest, AShutdownThatCannotSaveSaysSo) {
  Start({.restart_workers = false});
  cluster().disk().Inflict(Disk::Trouble::kOutage, 30s);
  Worker("w1").Drain();
  Await([&] { return !Worker("w1").is_alive(); });
  const worker::Exit exit = Worker("w1").exit().value_or(worker::Exit());
  EXPECT_EQ(exit.code, kExitFailed);
  EXPECT_THAT(exit.reason, ::testing::HasSubstr("could not save"));
}

}  // namespace
}  // namespace tessera::sim
