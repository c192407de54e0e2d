// Stories of a healthy mesh: handovers, moves, holds, drains and overruns.
#include "common/process/exit_code.h"
#include "tests/sim/scenario.h"

namespace tessera::sim {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

class OperationTest : public Scenario {
 protected:
  void DealOutCellsInTurn() {
    for (std::uint32_t index = 0; index < cluster().geometry().size(); ++index) {
      const std::string worker = "w" + std::to_string(1 + index % cluster().setup().workers);
      ASSERT_TRUE(Move(cluster().geometry().IdOf(ContainerKey{index}), worker).ok());
    }
    Settle();
  }

  // The ticks that the saved entities have missed, against the oldest of them.
  std::uint64_t MostTicksMissed() {
    Conclude();
    std::vector<std::uint64_t> ages;
    for (const auto& [id, age] : cluster().stored().ages) ages.push_back(age);
    return std::ranges::max(ages) - std::ranges::min(ages);
  }
};

TEST_F(OperationTest, EntitiesThatClipCornersAndAreMovedAboutMissNoTicks) {
  Start({.workers = 4, .workload = Walkers({.speed = 100}), .restart_workers = false});
  DealOutCellsInTurn();
  cluster().RunFor(10s);
  EXPECT_GT(Handovers(), 2000);
  // Workers start and stop a tick apart, and an entity sent after a moving container loses one.
  EXPECT_LE(MostTicksMissed(), 6);
}

TEST_F(OperationTest, AnEntityThatJittersOnABorderIsNotHandedOver) {
  Start({.workload = Walkers({.jitter = true}), .overrides = {"grid.cells=[2,1,3]"}});
  DealOutCellsInTurn();
  ASSERT_NE(OwnerOf("cell_0_0_0"), OwnerOf("cell_1_0_0"));
  cluster().RunFor(10s);
  EXPECT_EQ(Handovers(), 0);
}

TEST_F(OperationTest, TheJournalStaysSmallHoweverLongEntitiesCrossAndDie) {
  Start({.workload = Walkers({.speed = 30, .deaths = 1})});
  cluster().RunFor(60s);
  store::Database& database = cluster().disk().truth();
  ASSERT_TRUE(database
                  .Read([&] {
                    const char* sql = "SELECT CAST(SUM(LENGTH(data)) AS BIGINT) FROM blobs";
                    EXPECT_LT(database.QueryInteger(sql).value_or(0), 30'000);
                    return absl::OkStatus();
                  })
                  .ok());
}

TEST_F(OperationTest, AMoveWaitsForTheNewOwnersContentAndTakesANewEpoch) {
  Start({.workload = Walkers({.prepare_wait = 2s})});
  const v1::LeaseState before = State().leases(0);
  const std::string heir = before.worker() == "w1" ? "w2" : "w1";
  ASSERT_TRUE(Move(before.container(), heir).ok());
  cluster().RunFor(1900ms);
  EXPECT_EQ(State().moves(0).stage(), "preparing");
  EXPECT_EQ(OwnerOf(before.container())->name(), before.worker());
  Settle();
  EXPECT_EQ(State().leases(0).worker(), heir);
  EXPECT_GT(State().leases(0).epoch(), before.epoch());
}

TEST_F(OperationTest, AHoldCallsOffAPreparingMoveOutlivesTheOrchestratorAndExpires) {
  Start({.workload = Walkers({.prepare_wait = 2s})});
  const std::string container = ContainersOf("w1").front();
  ASSERT_TRUE(Move(container, "w2").ok());
  ASSERT_TRUE(Hold(container, 60).ok());
  Settle();
  EXPECT_EQ(OwnerOf(container), &Worker("w1"));

  cluster().leader().Kill();
  Settle();
  EXPECT_THAT(MessageOf(Move(container, "w2")), HasSubstr("is held"));
  cluster().RunFor(80s);
  EXPECT_THAT(State().holds(), IsEmpty());
  EXPECT_TRUE(Move(container, "w2").ok());
}

TEST_F(OperationTest, WrongRequestsAreRefusedWithTheCause) {
  Start({.workers = 1});
  EXPECT_THAT(MessageOf(Move("yrad", "w1")), HasSubstr("did you mean \"yard\"?"));
  EXPECT_THAT(MessageOf(Move("yard", "w9")), HasSubstr("no worker \"w9\""));
  for (const double seconds : {0.0, -1.0, 1e9, std::nan("")}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Hold("yard", seconds))) << seconds;
  }
  v1::DrainRequest drain;
  drain.set_worker("w1");
  EXPECT_THAT(MessageOf(Ask<v1::DrainResponse>(drain).status()), HasSubstr("no other worker"));
}

TEST_F(OperationTest, ARollingUpdateMovesNothingOntoWorkersThatAreAboutToStop) {
  Start({.workers = 3, .workload = Walkers({.prepare_wait = 1s}), .restart_workers = false});
  const std::size_t second_had = ContainersOf("w2").size();
  Worker("w1").Drain();
  cluster().RunFor(500ms);
  Worker("w2").Drain();
  Await([&] {
    EXPECT_LE(ContainersOf("w2").size(), second_had);
    return cluster().LiveWorkers().size() == 1;
  });
  Settle();
  EXPECT_EQ(moves().completed, cluster().geometry().size() - 3);
  for (const char* name : {"w1", "w2"}) {
    EXPECT_TRUE(Worker(name).core()->Stats().leaving);
    EXPECT_EQ(Worker(name).exit().value_or(worker::Exit{kExitFailed}).code, kExitDone);
  }
}

TEST_F(OperationTest, TheLastWorkerDrainsIntoTheStoreAndALaterOneResumes) {
  Start({.workers = 1, .restart_workers = false});
  Worker("w1").Drain();
  Await([&] { return ledger().workers().empty(); });
  EXPECT_EQ(ledger().world().phase(), v1::WORLD_PHASE_RUNNING);
  cluster().StartWorker("w2");
  Settle();
  EXPECT_EQ(Worker("w2").core()->Stats().entities, 40);
}

TEST_F(OperationTest, ANewWorkerIsGivenItsShareAndThenMovesCease) {
  Start({.workers = 2,
         .workload = Walkers({.walkers = 300, .speed = 0}),
         .overrides = {"planner.max_moves=8"}});
  cluster().StartWorker("w3");
  cluster().RunFor(30s);
  EXPECT_GT(Worker("w3").core()->Stats().entities, 70);
  const std::uint64_t settled = moves().started;
  cluster().RunFor(60s);
  EXPECT_EQ(moves().started, settled);
}

TEST_F(OperationTest, AWorkerCatchesUpAfterAHiccupAndSkipsAfterAStall) {
  Start({.workers = 1});
  WorkerProcess& worker = Worker("w1");
  worker.Hang(150ms);
  cluster().RunFor(1s);
  EXPECT_EQ(worker.core()->Stats().ticks_skipped, 0);
  worker.Hang(1s);
  cluster().RunFor(2s);
  EXPECT_NEAR(worker.core()->Stats().ticks_skipped, 19, 1);
  EXPECT_NEAR(Raw(worker.core()->Stats().tick), State().tick(), 1);
}

TEST_F(OperationTest, TheWorldTicksAtItsRateHoweverOftenItIsSaved) {
  Start({.workers = 4, .overrides = {"saves.flush_seconds=0.1"}});
  const std::uint64_t before = Worker("w1").core()->Stats().ticks;
  cluster().RunFor(60s);
  EXPECT_NEAR(Worker("w1").core()->Stats().ticks - before, 1200, 1);
}

TEST_F(OperationTest, TheCensusCountsEachEntityOnceThoughManyAreCrossing) {
  Start({.workers = 4, .workload = Walkers({.speed = 100})});
  cluster().network().Delay(80ms, 15s);
  for (int round = 0; round < 20; ++round) {
    const auto census = Ask<v1::TakeCensusResponse>(v1::TakeCensusRequest());
    ASSERT_TRUE(census.ok()) << census.status();
    EXPECT_EQ(census->ids_size(), 40);
    EXPECT_THAT(census->doubled(), IsEmpty());
  }
}

}  // namespace
}  // namespace tessera::sim
