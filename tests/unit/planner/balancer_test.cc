// Where the balancer places containers, when it moves them, and when it must not.

#include "orchestrator/planner/balancer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "common/status.h"
#include "tessera/v1/world.pb.h"
#include "tests/unit/planner/test_mesh.h"

namespace tessera::planner {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr WorkerId kFirst{1};
constexpr WorkerId kSecond{2};
constexpr WorkerId kThird{3};

void PutAllOnFirst(TestMesh& mesh, double tick_ms) {
  for (Placement& placement : mesh.fleet.placements) placement.owner = kFirst;
  std::ranges::fill(mesh.tick_ms, tick_ms);
}

// A few hubs, many light containers and some empty ones, taking `total_ms` in all.
void SetLumpyLoad(TestMesh& mesh, double total_ms) {
  std::lognormal_distribution<double> size(0, 1.2);
  double total = 0;
  for (double& tick_ms : mesh.tick_ms) {
    tick_ms = mesh.random() % 3 == 0 ? 0 : std::min(size(mesh.random), 20.0);
    total += tick_ms;
  }
  for (double& tick_ms : mesh.tick_ms) tick_ms *= total_ms / total;
}

std::string Written(const TestMesh& mesh, void (Balancer::*write)(JsonWriter&) const) {
  JsonWriter json;
  (*mesh.balancer.*write)(json);
  return json.Take();
}

TEST(BalancerTest, AnUnknownPolicyIsRefusedByName) {
  v1::WorldConfig config;
  config.mutable_planner()->set_policy("luck");
  EXPECT_THAT(MessageOf(Balancer::Create(config, TestMesh(1, 0).geometry).status()),
              HasSubstr("\"luck\""));
}

TEST(PlaceTest, AnEmptyWorldIsCutIntoEqualCompactRegions) {
  TestMesh mesh(16, 4);
  mesh.Place();
  for (const FleetWorker& worker : mesh.fleet.workers) EXPECT_EQ(mesh.CountOn(worker.id), 64);
  EXPECT_LE(mesh.Seams(), 2 * 3 * 16) << "two straight cuts, with three neighbours across each";
  EXPECT_THAT(mesh.Place(), IsEmpty());
}

TEST(PlaceTest, SavedEntitiesAndEmptyContainersAreBothSharedEvenly) {
  TestMesh mesh(12, 3);
  for (std::uint32_t index = 0; index < 12; ++index) {
    mesh.fleet.placements[index].saved_entities = 500;
    mesh.tick_ms[index] = 1;
  }
  mesh.Place();
  EXPECT_EQ(mesh.TrueImbalance(), 1);
  for (const FleetWorker& worker : mesh.fleet.workers) EXPECT_EQ(mesh.CountOn(worker.id), 48);
}

TEST(PlaceTest, OrphansWaitWhileBusyOrWhileNoWorkerAccepts) {
  TestMesh mesh(2, 1);
  mesh.fleet.workers[0].accepting = false;
  EXPECT_THAT(mesh.Place(), IsEmpty());
  mesh.fleet.workers[0].accepting = true;
  mesh.fleet.placements[0].busy = true;
  EXPECT_EQ(mesh.Place().size(), 3);
}

TEST(PlaceTest, ALeavingWorkerLosesEvenItsHeldContainersAndItsGroupsStayWhole) {
  TestMesh mesh(4, 3);
  PutAllOnFirst(mesh, 1);
  mesh.Hold(5, 1h);
  mesh.Bind({0, 15});
  mesh.Report(3);
  mesh.Drain(kFirst);
  EXPECT_EQ(mesh.Place().at(0).reason, "w1 is leaving");
  EXPECT_EQ(mesh.CountOn(kSecond), 8);
  EXPECT_EQ(mesh.CountOn(kThird), 8);
  EXPECT_EQ(mesh.OwnerOf(0), mesh.OwnerOf(15));
}

TEST(PlaceTest, AnOrphanJoinsTheRestOfItsGroup) {
  TestMesh mesh(4, 2);
  PutAllOnFirst(mesh, 1);
  mesh.Bind({0, 15});
  mesh.Report(3);
  mesh.OwnerOf(15) = kNoWorker;
  mesh.Place();
  EXPECT_EQ(mesh.OwnerOf(15), kFirst);
}

TEST(PlaceTest, AReplacementTakesOverADeadWorkersLoad) {
  TestMesh mesh(12, 4);
  std::ranges::fill(mesh.tick_ms, 0.1);
  mesh.Place();
  mesh.Report(3);
  mesh.Kill(kSecond);
  const WorkerId replacement = mesh.AddWorker();
  mesh.Place();
  EXPECT_EQ(mesh.CountOn(replacement), 36);
}

TEST(LoadTest, IsKeptThroughSilenceTruncationAndMoves) {
  TestMesh mesh(1, 2);
  PutAllOnFirst(mesh, 10);
  mesh.Report(3);
  EXPECT_EQ(mesh.balancer->LoadOf(kFirst), 0.5);
  EXPECT_EQ(mesh.balancer->imbalance(), 2);

  mesh.silent = {kFirst};
  mesh.Report(30);
  EXPECT_EQ(mesh.balancer->LoadOf(kFirst), 0.5);

  mesh.OwnerOf(0) = kSecond;
  mesh.tick_ms[0] = 0;
  mesh.truncated = true;
  mesh.Report(5);
  EXPECT_EQ(mesh.balancer->LoadOf(kSecond), 0.5);

  mesh.truncated = false;
  mesh.Report(100);
  EXPECT_EQ(mesh.balancer->LoadOf(kSecond), 0) << "a whole list leaves out only empty containers";
}

TEST(LoadTest, AFirstSampleDoesNotReadAsOverload) {
  TestMesh mesh(1, 1);
  PutAllOnFirst(mesh, 200);
  mesh.Report();
  EXPECT_EQ(Written(mesh, &Balancer::WriteSaturated), "[]");
  mesh.tick_ms[0] = 5;
  mesh.Report();
  EXPECT_EQ(mesh.balancer->LoadOf(kFirst), 0.25);
}

TEST(RebalanceTest, ANewWorkerGetsItsShareOfALightLoadWithinAFewPasses) {
  for (std::uint32_t seed = 1; seed <= 5; ++seed) {
    TestMesh mesh(16, 2, seed);
    SetLumpyLoad(mesh, 0.3);
    mesh.noise = 0.1;
    mesh.Place();
    mesh.Run(5);
    mesh.AddWorker();
    mesh.Run(5);
    EXPECT_GT(mesh.TickMsOn(kThird), 0.08) << "seed " << seed;
  }
}

TEST(RebalanceTest, ANewWorkerIsFilledEvenThoughTheOthersAreWithinTolerance) {
  TestMesh mesh(20, 20);
  std::ranges::fill(mesh.tick_ms, 0.1);
  mesh.Place();
  mesh.Run(3);
  const WorkerId added = mesh.AddWorker();
  EXPECT_LE(mesh.Run(4), 20);
  EXPECT_GE(mesh.CountOn(added), 16);
}

TEST(RebalanceTest, MovesFollowBorders) {
  TestMesh mesh(16, 2);
  std::ranges::fill(mesh.tick_ms, 0.1);
  mesh.Place();
  const int seams = mesh.Seams();
  for (std::uint32_t index = 0; index < 256; ++index) {
    if (mesh.OwnerOf(index) == kFirst) mesh.tick_ms[index] = 0.2;
  }
  mesh.Run(10);
  EXPECT_LT(mesh.TrueImbalance(), 1 + kTolerance);
  EXPECT_LT(mesh.Seams(), 1.5 * seams);
}

TEST(RebalanceTest, TheCountFormulaStandsInWhereNothingIsMeasured) {
  TestMesh mesh(4, 2);
  PutAllOnFirst(mesh, 0);
  mesh.bots[0] = 7;
  mesh.Run(5);
  EXPECT_LE(mesh.CountOn(mesh.OwnerOf(0)), 2) << "it costs 15, as much as all the others";
}

TEST(RebalanceTest, MeasuredLoadOutranksCounts) {
  TestMesh mesh(4, 2);
  std::ranges::fill(mesh.tick_ms, 0.1);
  mesh.bots[0] = 1000;
  mesh.Place();
  EXPECT_EQ(mesh.Run(10), 0);
}

TEST(RebalanceTest, ARestartedOrchestratorWaitsForReports) {
  TestMesh mesh(4, 2);
  PutAllOnFirst(mesh, 0.1);
  mesh.OwnerOf(0) = kSecond;
  mesh.tick_ms[0] = 1.5;
  mesh.silent = {kFirst, kSecond};
  EXPECT_EQ(mesh.Run(3), 0);
  mesh.silent.clear();
  EXPECT_EQ(mesh.Run(10), 0);
}

TEST(RebalanceTest, ALoadThatCannotBeEvenedIsLeftAlone) {
  TestMesh mesh(2, 2);
  mesh.noise = 0.2;
  PutAllOnFirst(mesh, 3);
  mesh.tick_ms[3] = 0;
  mesh.OwnerOf(2) = kSecond;
  EXPECT_EQ(mesh.Run(300), 0);
}

TEST(RebalanceTest, AGiantDoesNotStopTheOthersBeingEvenedOut) {
  TestMesh mesh(6, 3);
  PutAllOnFirst(mesh, 0.1);
  mesh.OwnerOf(0) = kSecond;
  mesh.tick_ms[0] = 100;
  mesh.Run(10);
  EXPECT_NEAR(mesh.CountOn(kThird), 17, 2);
  EXPECT_EQ(mesh.CountOn(kSecond), 1);
}

TEST(RebalanceTest, APassingSpikeMovesNothing) {
  TestMesh mesh(4, 2);
  std::ranges::fill(mesh.tick_ms, 0.1);
  mesh.Place();
  mesh.Run(20);
  mesh.Report();
  mesh.tick_ms[0] = 1.6;
  mesh.Report();
  mesh.tick_ms[0] = 0.1;
  EXPECT_THAT(mesh.Rebalance(), IsEmpty());
  EXPECT_EQ(mesh.Run(10), 0);
}

TEST(RebalanceTest, MovesInProgressCountAgainstTheBudget) {
  TestMesh mesh(8, 2);
  PutAllOnFirst(mesh, 0.1);
  mesh.Report(3);
  for (std::uint32_t index = 0; index < 3; ++index) {
    mesh.fleet.placements[index] = {
        .container = ContainerKey{index}, .owner = kSecond, .busy = true, .moving = true};
  }
  EXPECT_EQ(mesh.Rebalance(/*asked_by_operator=*/true).size(), kMaxMoves - 3);
  EXPECT_EQ(mesh.balancer->rebalances(), 1);
}

TEST(RebalanceTest, OnlyAnOperatorCutsACooldownShort) {
  for (const bool asked_by_operator : {false, true}) {
    TestMesh mesh(2, 2);
    PutAllOnFirst(mesh, 1);
    for (std::uint32_t index = 0; index < 4; ++index) {
      mesh.balancer->NoteMove(ContainerKey{index}, mesh.now);
    }
    mesh.Report(kCooldownSeconds - 1);
    EXPECT_EQ(mesh.Rebalance(asked_by_operator).size(), asked_by_operator ? 2 : 0);
    mesh.Run(1);
    EXPECT_EQ(mesh.CountOn(kSecond), 2);
  }
}

TEST(RebalanceTest, AHoldKeepsAContainerAndItsGroupUntilItEnds) {
  TestMesh mesh(2, 2);
  PutAllOnFirst(mesh, 1);
  mesh.Bind({0, 1});
  mesh.Bind({2, 3});
  mesh.Hold(0, 1h);
  mesh.Hold(3, 21s);
  mesh.Report();
  EXPECT_THAT(mesh.Rebalance(/*asked_by_operator=*/true), IsEmpty());
  EXPECT_EQ(mesh.Run(9), 0);
  mesh.Run(1);
  EXPECT_EQ(mesh.OwnerOf(2), kSecond);
  EXPECT_EQ(mesh.OwnerOf(3), kSecond);
}

TEST(RebalanceTest, ASpreadSetGathersOnItsHeldMember) {
  TestMesh mesh(2, 3);
  PutAllOnFirst(mesh, 1);
  mesh.OwnerOf(2) = kSecond;
  mesh.OwnerOf(3) = kThird;
  mesh.Bind({0, 1, 2, 3});
  mesh.Hold(3, 1h);
  mesh.Report(4);
  EXPECT_EQ(mesh.Rebalance().at(0).reason, "reunites group 1");
  EXPECT_EQ(mesh.CountOn(kThird), 4);
}

TEST(RebalanceTest, ASetLargerThanTheBudgetMovesAlone) {
  TestMesh mesh(5, 2);
  PutAllOnFirst(mesh, 0.1);
  mesh.Bind({0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  mesh.Report(3);
  EXPECT_EQ(mesh.Rebalance().size(), 10);
}

TEST(BoundSetTest, GroupsAndLinksChainButNotThroughUnknownIds) {
  TestMesh mesh(3, 1);
  const auto id = [&](std::uint32_t index) { return mesh.geometry.IdOf(ContainerKey{index}); };
  mesh.Bind({7, 4});
  mesh.links = {{.id = "a", .containers = {id(4), "nowhere", id(2)}},
                {.id = "b", .containers = {"nowhere", id(8)}}};
  mesh.Report();
  EXPECT_THAT(mesh.balancer->BoundTo(ContainerKey{7}, mesh.board, mesh.now),
              ElementsAre(ContainerKey{2}, ContainerKey{4}, ContainerKey{7}));
  EXPECT_EQ(mesh.balancer->BoundTo(ContainerKey{7}, mesh.board, mesh.now + 16s).size(), 1);
}

TEST(HotSpotTest, EachOverloadThatNoMoveRelievesIsShownWithItsCause) {
  TestMesh mesh(3, 1);
  PutAllOnFirst(mesh, 10);
  mesh.tick_ms[0] = 30;
  mesh.Bind({1, 2});
  mesh.Hold(3, 1h);
  mesh.Hold(4, 1h);
  mesh.Report(3);
  const std::string saturated = Written(mesh, &Balancer::WriteSaturated);
  EXPECT_THAT(saturated, HasSubstr(R"("worker":"w1","utilization":1.5,"cause":"no-boundary")"));
  EXPECT_THAT(saturated, HasSubstr(R"("utilization":1,"cause":"cohesion-group")"));
  EXPECT_THAT(saturated, HasSubstr(R"("utilization":1,"cause":"held")"));
  EXPECT_THAT(Written(mesh, &Balancer::WriteUnsplittable),
              HasSubstr(R"([{"group":"group 1","utilization":1,"limit":0.9,"containers":[)"));
}

TEST(PropertyTest, SteadyNoisyLoadSettles) {
  std::size_t early_moves = 0;
  std::size_t late_moves = 0;
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    TestMesh mesh(12, 2 + static_cast<int>(seed % 4), seed);
    PutAllOnFirst(mesh, 0);
    SetLumpyLoad(mesh, 8);
    mesh.noise = 0.1;
    early_moves += mesh.Run(25);
    EXPECT_LT(mesh.TrueImbalance(), 1 + kTolerance) << "seed " << seed;
    late_moves += mesh.Run(100);
  }
  // Noise can hide a small real imbalance for a while, so a straggler is allowed.
  EXPECT_LE(late_moves, early_moves / 100);
}

// Changes one thing about the mesh at random. The first worker, which reports the groups, stays.
void Disturb(TestMesh& mesh) {
  const auto any_container = [&] { return static_cast<std::uint32_t>(mesh.random() % 64); };
  const WorkerId worker = mesh.fleet.workers[mesh.random() % mesh.fleet.workers.size()].id;
  switch (mesh.random() % 6) {
    case 0:
      mesh.AddWorker();
      break;
    case 1:
      if (worker != kFirst) mesh.Kill(worker);
      break;
    case 2:
      if (worker != kFirst) mesh.Drain(worker);
      break;
    case 3:
      mesh.Hold(any_container(), 30s);
      break;
    case 4:
      mesh.Bind({any_container(), any_container(), any_container()});
      break;
    default:
      SetLumpyLoad(mesh, 8);
  }
}

// What must be true of every container, given where all were before a balancing pass.
void ExpectRulesKept(const TestMesh& mesh, const Fleet& before) {
  const auto is_held = [&](ContainerKey container) {
    return !mesh.board.HoldsOn(mesh.geometry.IdOf(container), mesh.now).empty();
  };
  for (std::uint32_t index = 0; index < mesh.geometry.size(); ++index) {
    const WorkerId was = before.placements[index].owner;
    const WorkerId is = mesh.fleet.placements[index].owner;
    if (was == is) continue;
    EXPECT_FALSE(is_held(ContainerKey{index}));
    const auto set = mesh.balancer->BoundTo(ContainerKey{index}, mesh.board, mesh.now);
    const bool was_whole = std::ranges::all_of(
        set, [&](ContainerKey member) { return before.placements[Raw(member)].owner == was; });
    if (!was_whole) continue;
    for (const ContainerKey member : set) EXPECT_EQ(mesh.fleet.placements[Raw(member)].owner, is);
  }
}

TEST(PropertyTest, NoPlanBreaksAHoldOrAGroupOrLeavesAnOrphan) {
  for (std::uint32_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    TestMesh mesh(8, 3, seed);
    mesh.noise = 0.3;
    for (int step = 0; step < 40; ++step) {
      Disturb(mesh);
      mesh.Report();
      mesh.Place();
      EXPECT_EQ(mesh.CountOn(kNoWorker), 0);
      for (const FleetWorker& worker : mesh.fleet.workers) {
        EXPECT_TRUE(!worker.leaving || mesh.CountOn(worker.id) == 0);
      }
      const Fleet before = mesh.fleet;
      mesh.Rebalance(/*asked_by_operator=*/step % 5 == 0);
      ExpectRulesKept(mesh, before);
    }
    mesh.Run(25);
    for (std::uint32_t index = 0; index < 64; ++index) {
      const auto set = mesh.balancer->BoundTo(ContainerKey{index}, mesh.board, mesh.now);
      EXPECT_EQ(mesh.OwnerOf(index), mesh.OwnerOf(Raw(set.front()))) << "once the holds have ended";
    }
  }
}

}  // namespace
}  // namespace tessera::planner
