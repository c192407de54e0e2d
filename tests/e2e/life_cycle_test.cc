// A world through its life, process by process: it grows, shrinks, crashes, stops and resumes.

#include <algorithm>
#include <csignal>

#include "tests/e2e/harness/mesh_test.h"
#include "tests/unit/sql/event_check.h"

namespace tessera::e2e {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

// Also checks that every event is valid.
int CountShutdowns(const std::vector<std::string>& events) {
  int shutdowns = 0;
  for (const std::string& event : events) {
    if (Must(store::CheckWorldSaved(event)).reason == "shutdown") ++shutdowns;
  }
  return shutdowns;
}

std::vector<v1::LeaseState> LeasesOn(const State& state, const std::string& worker) {
  std::vector<v1::LeaseState> leases;
  for (const v1::LeaseState& lease : state.leases()) {
    if (lease.worker() == worker) leases.push_back(lease);
  }
  return leases;
}

class LifeCycleTest : public MeshTest {
 protected:
  LifeCycleTest() { Set("saves.event_minutes", "0.005"); }

  void ExpectTravellers(const Ids& ids) {
    EXPECT_EQ(LiveTravellers(), ids);
    EXPECT_EQ(SavedTravellers(), ids);
  }

  void AwaitLoadOn(const std::string& name) {
    AwaitState("load to move to " + name, [&](const State& state) {
      const v1::WorkerState* worker = FindWorker(state, name);
      return worker != nullptr && worker->containers() > 0 && worker->entities() > 0;
    });
  }

  void AwaitEvents(std::size_t count) {
    Await("events", [&] { return Events().size() >= count; });
  }
};

TEST_F(LifeCycleTest, KeepsItsEntitiesThroughGrowthHoldDrainStopAndRestart) {
  Process& orchestrator = StartOrchestrator(2);
  Process& w1 = StartWorker("w1");
  Process& w2 = StartWorker("w2");
  AwaitSettled(2);
  const Ids ids = LiveTravellers();
  ASSERT_THAT(ids, SizeIs(kTravellers));
  EXPECT_EQ(SavedTravellers(), ids);

  Process& w3 = StartWorker("w3");
  AwaitLoadOn("w3");
  ExpectTravellers(ids);

  const std::string held = LeasesOn(AwaitSettled(3), "w1").at(0).container();
  Tessera({"hold", held});
  const v1::LeaseState lease = LeaseOf(AwaitSettled(3), held);
  EXPECT_NE(TryTessera({"move", held, lease.worker() == "w3" ? "w1" : "w3"}).code, 0);
  Tessera({"rebalance"});
  EXPECT_EQ(LeaseOf(AwaitSettled(3), held).epoch(), lease.epoch());
  Tessera({"release", held});

  Tessera({"drain", "w2"});
  EXPECT_EQ(w2.AwaitExit(), 0);
  EXPECT_THAT(LeasesOn(AwaitSettled(2), "w2"), IsEmpty());
  ExpectTravellers(ids);
  AwaitEvents(1);
  EXPECT_EQ(CountShutdowns(Events()), 0);

  Tessera({"stop"});
  for (Process* process : {&orchestrator, &w1, &w3}) EXPECT_EQ(process->AwaitExit(), 0);
  EXPECT_EQ(SavedTravellers(), ids);
  EXPECT_EQ(CountShutdowns(Events()), 1);
  EXPECT_EQ(CountShutdowns({Events().back()}), 1);

  Up(2);
  ExpectTravellers(ids);
  EXPECT_EQ(CountShutdowns(Events()), 1);
}

TEST_F(LifeCycleTest, HeldContainersStayUntilReleasedThoughANewWorkerIsIdle) {
  StartOrchestrator(1);
  StartWorker("w1");
  // The cellar is leased once its hatch opens, and has to be held too.
  const State before = AwaitState("the cellar", [](const State& state) {
    return IsSettled(state, 1) &&
           std::ranges::count(state.leases(), "hall", &v1::LeaseState::name) > 0;
  });
  cli::MeshClient admin = client();
  for (const v1::LeaseState& lease : before.leases()) Must(admin.Hold(lease.container(), 600));

  StartWorker("w2");
  AwaitSettled(2);
  AwaitSaves(2);
  EXPECT_THAT(Json(Tessera({"rebalance", "--json"}))["moves"].Items(), IsEmpty());
  EXPECT_THAT(LeasesOn(AwaitSettled(2), "w2"), IsEmpty());

  for (const v1::LeaseState& lease : before.leases()) Must(admin.Release(lease.container()));
  AwaitLoadOn("w2");
}

TEST_F(LifeCycleTest, AMovedContainerHasANewOwnerAndAHigherEpoch) {
  Set("planner.interval_seconds", "3600");
  Up(2);
  const v1::LeaseState before = LeasesOn(AwaitSettled(2), "w1").at(0);
  const Ids ids = LiveTravellers();

  Tessera({"move", before.container(), "w2"});
  const v1::LeaseState after = LeaseOf(GetState(), before.container());
  EXPECT_EQ(after.worker(), "w2");
  EXPECT_GT(after.epoch(), before.epoch());
  ExpectTravellers(ids);
}

TEST_F(LifeCycleTest, ASignalDrainsOneWorkerWithoutAShutdownEvent) {
  StartOrchestrator(2);
  Process& w1 = StartWorker("w1");
  StartWorker("w2");
  AwaitSettled(2);
  const Ids ids = LiveTravellers();

  w1.Signal(SIGTERM);
  EXPECT_EQ(w1.AwaitExit(), 0);
  AwaitSettled(1);
  ExpectTravellers(ids);
  EXPECT_EQ(CountShutdowns(Events()), 0);
}

TEST_F(LifeCycleTest, SeedingThatIsInterruptedHappensOnce) {
  // Killed as the worker registers, as the first lease is granted, and as the first save lands.
  const std::vector<std::function<bool(const State&)>> moments = {
      [](const State& state) { return !state.workers().empty(); },
      [](const State& state) { return !state.leases().empty(); },
      [](const State& state) { return !state.workers().empty() && state.workers(0).saves() > 0; },
  };
  constexpr std::size_t kSlowToSeed = 50000;
  Set("game.travellers", std::to_string(kSlowToSeed));
  Set("game.avoidance", "false");
  for (const auto& moment : moments) {
    Process& orchestrator = StartOrchestrator(1);
    Process& worker = StartWorker("w1");
    AwaitState("the moment to kill", moment);
    worker.Kill();
    orchestrator.Kill();
    const Ids saved = SavedTravellers();

    Process& up = Up(2);
    const Ids ids = LiveTravellers();
    EXPECT_EQ(ids.size(), kSlowToSeed);
    EXPECT_TRUE(std::ranges::includes(ids, saved));
    Tessera({"stop"});
    EXPECT_EQ(up.AwaitExit(), 0);
    EXPECT_TRUE(SavedTravellers() == ids);
    std::filesystem::remove_all(data_folder());
  }
}

TEST_F(LifeCycleTest, EventsResumeFromACursorWhetherTheMeshIsUpOrDown) {
  Up(1);
  AwaitEvents(3);
  const Json second(Lines(Tessera({"events", "--cursors"})).at(1));
  const std::string cursor = std::to_string(static_cast<int>(second["cursor"].Number()));
  EXPECT_EQ(Lines(Tessera({"events", "--after", cursor})).at(0), Events().at(2));
  EXPECT_EQ(TryTessera({"events", "--after", "1000000"}).code, 1);

  Tessera({"stop"});
  const std::vector<std::string> all = Events();
  EXPECT_EQ(Lines(Tessera({"events", "--after", cursor})), std::vector(all.begin() + 2, all.end()));
}

TEST_F(LifeCycleTest, AFollowerSeesEachEventOnceAcrossAnOrchestratorCrash) {
  Process& orchestrator = StartOrchestrator(1);
  StartWorker("w1");
  Process& follower = StartTessera({"events", "--follow"});
  follower.AwaitOutput("checkpoint");

  orchestrator.Kill();
  StartOrchestrator(1);
  AwaitEvents(Events().size() + 1);
  Tessera({"stop"});
  EXPECT_EQ(follower.AwaitExit(), 0);
  EXPECT_EQ(Lines(follower.Output()), Events());
  EXPECT_EQ(CountShutdowns(Events()), 1);
}

TEST_F(LifeCycleTest, ABackupOfARunningWorldRestoresTheSameEntities) {
  Up(2);
  const Ids ids = LiveTravellers();
  const std::string backup = sandbox().folder() / "backup.db";
  Tessera({"save", "backup", backup});
  Tessera({"stop"});

  std::filesystem::remove_all(data_folder());
  Tessera({"save", "restore", backup});
  Up(2);
  ExpectTravellers(ids);
}

TEST_F(LifeCycleTest, AFestivalSplitsItsCellAndNobodyIsLostWhenTheCellIsMergedAgain) {
  const auto parts_in = [](const State& state) {
    return std::ranges::count(state.leases(), "cell_16_0_10", &v1::LeaseState::whole);
  };
  Set("game.festival_seconds", "100000");
  Set("planner.split_load", "0.001");
  // With few travellers, the crowd is hardly more than one worker's share of the empty cells.
  Set("game.travellers", "8000");
  Process& up = Up(4);
  AwaitState("the fairground to be split",
             [&](const State& state) { return parts_in(state) > 1 && IsSettled(state, 4); });
  AwaitSaves(2);
  EXPECT_THAT(Tessera({"save", "export"}),
              testing::HasSubstr(R"("container":"cell_16_0_10","part":"rt_)"));
  const Ids ids = LiveIds();

  Tessera({"stop"});
  EXPECT_EQ(up.AwaitExit(), 0);
  Set("planner.split", "false");
  Up(2);
  AwaitState("the parts to be merged",
             [&](const State& state) { return parts_in(state) == 0 && IsSettled(state, 2); });
  EXPECT_EQ(LiveIds(), ids);
}

}  // namespace
}  // namespace tessera::e2e
