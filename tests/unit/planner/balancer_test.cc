// Where the balancer places containers, when it moves them, and when it must not.

#include "orchestrator/planner/balancer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "tessera/v1/world.pb.h"
#include "tests/unit/planner/test_mesh.h"

namespace tessera::planner {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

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

ContainerKey Cellar(const TestMesh& mesh, std::uint64_t instance) {
  return mesh.geometry
      .ContainersOf(mesh.geometry.FindScope("cellar", instance).value_or(kPublicScope))
      .at(0);
}

std::string Describe(const std::vector<Assignment>& plan) {
  std::string text;
  for (const Assignment& move : plan)
    absl::StrAppend(&text, Raw(move.container), " to ", Raw(move.to), ": ", move.reason, "\n");
  return text;
}

Sizing SizeAfter(TestMesh& mesh, int seconds) {
  for (int second = 0; second < seconds; ++second) {
    mesh.Report();
    mesh.balancer->Resize(mesh.fleet, mesh.board, mesh.now);
  }
  return mesh.balancer->sizing();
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
  EXPECT_LE(mesh.Run(4), 30) << "its share is 19, and its neighbours need some refilling";
  EXPECT_GE(mesh.CountOn(added), 17);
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

TEST(PlaceTest, WantedContainersGoWhereTheyAreWantedUnlessThatWorkerIsLeaving) {
  TestMesh mesh(2, 3);
  mesh.Place();
  mesh.Drain(kThird);
  mesh.Place();
  mesh.fleet.placements.push_back({.container = Cellar(mesh, 1), .wanted_on = kSecond});
  EXPECT_EQ(mesh.Place().at(0).to, kSecond);

  mesh.fleet.placements.push_back({.container = Cellar(mesh, 2), .wanted_on = kThird});
  mesh.fleet.placements.push_back({.container = Cellar(mesh, 3), .wanted_on = kSecond});
  mesh.fleet.placements.push_back({.container = PlacelessContainerOf(EntityId{1})});
  EXPECT_EQ(mesh.Place().size(), 3);
  EXPECT_EQ(mesh.OwnerOf(6), kSecond);
}

TEST(LoadTest, NothingIsKeptOfAContainerThatHasGone) {
  TestMesh mesh(2, 1);
  PutAllOnFirst(mesh, 1);
  const Placement cellar{.container = Cellar(mesh, 42), .owner = kFirst};
  mesh.fleet.placements.push_back(cellar);
  mesh.extra_rows = {{.id = mesh.geometry.IdOf(cellar.container), .tick_ms = 30}};
  mesh.Report(3);
  EXPECT_THAT(Written(mesh, &Balancer::WriteSaturated), HasSubstr(R"("scope":"cellar/42")"));

  mesh.fleet.placements.pop_back();
  mesh.Report();
  EXPECT_THAT(mesh.balancer->at_capacity().containers(), IsEmpty());
  mesh.fleet.placements.push_back(cellar);
  mesh.Report();
  EXPECT_EQ(mesh.balancer->LoadOf(cellar.container).Peak(), 0);
  EXPECT_FLOAT_EQ(mesh.balancer->LoadOf(kFirst), 0.2);
}

TEST(LoadTest, RidersAreCountedOnceInTheContainerThatTheyRideIn) {
  TestMesh mesh(4, 2);
  PutAllOnFirst(mesh, 0);
  mesh.fleet.placements[0].pinned_to = kFirst;
  mesh.extra_rows = {{.id = "deck#7", .enclosing = mesh.IdOf(0), .cost = 6},
                     {.id = "crate#8", .enclosing = "deck#7", .cost = 8},
                     {.id = "loop#9", .enclosing = "loop#9", .cost = 100}};
  mesh.Run(5);
  EXPECT_LE(mesh.CountOn(mesh.OwnerOf(0)), 2) << "it costs 15, as much as all the others";

  PutAllOnFirst(mesh, 0);
  mesh.tick_ms[0] = 10;
  mesh.extra_rows[0].tick_ms = 4;
  mesh.balancer->NoteReshaped(ContainerKey{0});
  mesh.Report(2);
  EXPECT_FLOAT_EQ(mesh.balancer->LoadOf(ContainerKey{0}).simulation, 0.5);
}

TEST(LoadTest, ARealChangeIsFollowedWithinSecondsEvenAfterLongNoise) {
  TestMesh mesh(8, 1);
  PutAllOnFirst(mesh, 0.1);
  mesh.noise = 0.1;
  mesh.Report(60);
  mesh.tick_ms[9] = 10;
  mesh.Report(5);
  EXPECT_GT(mesh.balancer->LoadOf(ContainerKey{9}).Peak(), 0.4);
}

TEST(LoadTest, ASteadyRiseIsAnticipatedUntilItEnds) {
  const TestMesh mesh(1, 1);
  Fleet fleet = mesh.fleet;
  fleet.placements[0].owner = kFirst;
  Loads loads(/*base_cost=*/1);
  loads.Renumber({}, 1);
  const auto weight_after = [&](float reading) {
    const Sample sample{.readings = {{.fresh = true, .load = {.simulation = reading}}}};
    loads.Observe(fleet, sample, mesh.now);
    return loads.WeightOf(0).Peak();
  };
  for (int reading = 1; reading < 30; ++reading) weight_after(static_cast<float>(reading));
  EXPECT_NEAR(weight_after(30), 31.5, 0.5);
  for (int repeat = 0; repeat < 5; ++repeat) weight_after(30);
  EXPECT_NEAR(weight_after(30), 30, 0.1);
}

TEST(RebalanceTest, AGroupIsReunitedOnlyOnceItHasStayedSpreadButALinkAtOnce) {
  TestMesh mesh(2, 2);
  PutAllOnFirst(mesh, 0);
  mesh.OwnerOf(1) = mesh.OwnerOf(3) = kSecond;
  mesh.Bind({0, 1});
  mesh.Report(3);
  EXPECT_THAT(mesh.Rebalance(), IsEmpty());
  mesh.links = {{.id = "a", .portal = "gate", .containers = {mesh.IdOf(2), mesh.IdOf(3)}}};
  mesh.groups.clear();
  mesh.Report();
  EXPECT_EQ(mesh.Rebalance().at(0).reason, "reunites portal gate a");

  mesh.OwnerOf(0) = kFirst;
  mesh.OwnerOf(1) = kSecond;
  mesh.Bind({0, 1});
  mesh.Report(3);
  EXPECT_THAT(mesh.Rebalance(), IsEmpty()) << "the wait begins anew";
  mesh.Report();
  EXPECT_EQ(mesh.Rebalance().at(0).reason, "reunites group 1");
}

TEST(CostTest, LoadIsSharedByCapacity) {
  TestMesh mesh(8, 2);
  mesh.fleet.workers[1].capacity = 3;
  mesh.Place();
  EXPECT_EQ(mesh.CountOn(kSecond), 48);
  PutAllOnFirst(mesh, 0.1);
  mesh.Run(15);
  EXPECT_NEAR(mesh.CountOn(kSecond), 48, 1);
  EXPECT_NEAR(mesh.balancer->imbalance(), 1, 0.07);
}

TEST(CostTest, ANewWorkerOfALargeFleetIsFilledToWithinTheTolerance) {
  TestMesh mesh(24, 16);
  std::ranges::fill(mesh.tick_ms, 0.1);
  mesh.Place();
  mesh.Run(3);
  const WorkerId added = mesh.AddWorker();
  mesh.Run(15);
  EXPECT_GE(mesh.CountOn(added), (1 - kTolerance) * 24 * 24 / 17);
}

TEST(CostTest, EachComponentIsEvenedOut) {
  TestMesh mesh(4, 2);
  for (std::uint32_t index = 0; index < 8; ++index) {
    mesh.OwnerOf(index) = kFirst;
    mesh.tick_ms[index] = 2;
    mesh.OwnerOf(8 + index) = kSecond;
    mesh.replication[8 + index] = 0.1;
  }
  mesh.Run(10);
  EXPECT_NEAR(mesh.balancer->LoadOf(kFirst), 0.4, 0.01) << "it began at 0.8, as did the other";
  EXPECT_NEAR(mesh.balancer->LoadOf(kSecond), 0.4, 0.01);
}

TEST(CostTest, ABusySeamIsTakenInsideAWorker) {
  TestMesh mesh(4, 2);
  std::ranges::fill(mesh.tick_ms, 0.1);
  mesh.Place();
  ASSERT_NE(mesh.OwnerOf(0), mesh.OwnerOf(15));
  mesh.traffic[{0, 15}] = 50;
  mesh.Run(5);
  EXPECT_EQ(mesh.OwnerOf(0), mesh.OwnerOf(15));
  EXPECT_EQ(mesh.CountOn(kFirst), 8);
  EXPECT_THAT(mesh.Explain(0).why_here + mesh.Explain(15).why_here,
              HasSubstr("shortens the seams"));
}

TEST(CostTest, ContainersAreSwappedWhereNoSingleMoveHelps) {
  TestMesh mesh(2, 2);
  PutAllOnFirst(mesh, 0);
  mesh.tick_ms = {5, 5, 3, 3};
  mesh.OwnerOf(2) = mesh.OwnerOf(3) = kSecond;
  EXPECT_EQ(mesh.Run(10), 2);
  EXPECT_EQ(mesh.TrueImbalance(), 1);
}

TEST(CostTest, AnAffinityDrawsContainersTogetherUnlessTheyAreTooHeavy) {
  for (const double tick_ms : {0.1, 10.0}) {
    TestMesh mesh(4, 2);
    std::ranges::fill(mesh.tick_ms, 0.1);
    mesh.Place();
    for (const std::uint32_t index : {0, 15}) {
      mesh.tick_ms[index] = tick_ms;
      mesh.fleet.placements[index].affinity = 7;
    }
    mesh.Run(10);
    EXPECT_EQ(mesh.OwnerOf(0) == mesh.OwnerOf(15), tick_ms < 1);
  }
}

TEST(RuleTest, APinTakesItsGroupAlongAndCountsOnlyWhileItsWorkerIsThere) {
  TestMesh mesh(4, 3);
  PutAllOnFirst(mesh, 0.1);
  mesh.Bind({0, 1});
  mesh.fleet.placements[1].pinned_to = kThird;
  mesh.Report();
  EXPECT_EQ(mesh.Rebalance().at(0).reason, "pinned to w3");
  mesh.Run(10);
  EXPECT_EQ(mesh.OwnerOf(0), kThird);
  EXPECT_EQ(mesh.OwnerOf(1), kThird);
  mesh.Drain(kThird);
  mesh.Place();
  EXPECT_EQ(mesh.CountOn(kThird), 0);
}

TEST(RuleTest, DedicatedContainersGetWorkersOfTheirOwnWhileOneIsLeftForTheRest) {
  TestMesh mesh(4, 2);
  PutAllOnFirst(mesh, 0.1);
  mesh.fleet.placements[0].dedicated = mesh.fleet.placements[5].dedicated = true;
  mesh.Run(20);
  EXPECT_EQ(mesh.CountOn(mesh.OwnerOf(0)), 1);
  mesh.AddWorker();
  mesh.Run(20);
  EXPECT_EQ(mesh.CountOn(mesh.OwnerOf(0)), 1);
  EXPECT_EQ(mesh.CountOn(mesh.OwnerOf(5)), 1);
  EXPECT_EQ(mesh.Run(10), 0);
}

TEST(RuleTest, ADedicatedContainerLeavesAWorkerThatOthersArePinnedTo) {
  TestMesh mesh(4, 3);
  PutAllOnFirst(mesh, 0.1);
  mesh.fleet.placements[0].dedicated = true;
  mesh.fleet.placements[1].pinned_to = kFirst;
  mesh.fleet.placements[2].pinned_to = kSecond;
  mesh.Run(20);
  EXPECT_EQ(mesh.CountOn(mesh.OwnerOf(0)), 1);
  EXPECT_EQ(mesh.OwnerOf(1), kFirst);
  EXPECT_EQ(mesh.OwnerOf(2), kSecond);
  EXPECT_EQ(mesh.Run(10), 0);
}

TEST(PolicyTest, CanBeSwitchedWhileRunning) {
  TestMesh mesh(4, 4);
  PutAllOnFirst(mesh, 1.2);
  ASSERT_TRUE(mesh.balancer->SetPolicy("static").ok());
  EXPECT_FALSE(mesh.balancer->SetPolicy("luck").ok());
  EXPECT_EQ(mesh.Run(5), 0);

  ASSERT_TRUE(mesh.balancer->SetPolicy("curve").ok());
  mesh.Run(20);
  EXPECT_EQ(mesh.TrueImbalance(), 1);
  EXPECT_EQ(mesh.OwnerOf(0), mesh.OwnerOf(5)) << "a quadrant is a run of the curve";

  ASSERT_TRUE(mesh.balancer->SetPolicy("pack").ok());
  mesh.Run(20);
  EXPECT_EQ(mesh.WorkersInUse(), 2) << "0.96 of a worker, at a target of 0.7";
  EXPECT_EQ(mesh.Run(10), 0);

  std::ranges::fill(mesh.tick_ms, 2);
  mesh.Run(20);
  EXPECT_EQ(mesh.WorkersInUse(), 3);
  for (const FleetWorker& worker : mesh.fleet.workers) EXPECT_LE(mesh.TickMsOn(worker.id), 14);
}

TEST(DryRunTest, ForetellsAnOperatorsPassAndChangesNothing) {
  TestMesh asked(8, 3);
  TestMesh left_alone(8, 3);
  for (TestMesh* mesh : {&asked, &left_alone}) {
    PutAllOnFirst(*mesh, 0);
    SetLumpyLoad(*mesh, 8);
    mesh->Report(3);
  }
  Fleet grown = asked.fleet;
  grown.placements.erase(grown.placements.begin() + 5);
  grown.placements.push_back({.container = Cellar(asked, 1), .owner = kFirst});
  EXPECT_THAT(asked.balancer->DryRun(grown, asked.board, asked.now).moves, Not(IsEmpty()));
  asked.Explain(3);

  const std::string foretold =
      Describe(asked.balancer->DryRun(asked.fleet, asked.board, asked.now).moves);
  EXPECT_EQ(asked.balancer->rebalances(), 0);
  EXPECT_EQ(Describe(asked.Rebalance(/*asked_by_operator=*/true)), foretold);
  EXPECT_EQ(Describe(left_alone.Rebalance(/*asked_by_operator=*/true)), foretold);
}

TEST(ExplainTest, SaysWhyAContainerMovesOrStays) {
  TestMesh mesh(3, 2);
  PutAllOnFirst(mesh, 1);
  mesh.Bind({0, 1});
  mesh.Hold(0, 1h);
  mesh.fleet.placements[2].pinned_to = kFirst;
  mesh.Report(3);
  EXPECT_EQ(mesh.Explain(0).verdict, "it is held");
  EXPECT_EQ(mesh.Explain(1).verdict, "group 1 binds it to " + mesh.IdOf(0) + ", which is held");
  EXPECT_EQ(mesh.Explain(2).verdict, "it is pinned to w1");
  EXPECT_EQ(mesh.Explain(7).destination, kSecond);
  EXPECT_THAT(mesh.Explain(7).verdict, HasSubstr("evens out load"));

  mesh.Rebalance();
  EXPECT_THAT(mesh.Explain(7).why_here, HasSubstr("evens out load"));
  EXPECT_EQ(mesh.Explain(7).verdict, "it is cooling down for 10 s more");
  mesh.Run(10);
  EXPECT_THAT(mesh.Explain(7).verdict, HasSubstr("to pay its price"));
  EXPECT_TRUE(absl::IsNotFound(
      mesh.balancer->Explain(Cellar(mesh, 1), mesh.fleet, mesh.board, mesh.now).status()));
}

TEST(SizingTest, GrowsAtOnceToWhatIsNeededAndShrinksLateAndWithAMargin) {
  TestMesh mesh(10, 2);
  PutAllOnFirst(mesh, 1.3);
  EXPECT_EQ(SizeAfter(mesh, 4).desired_workers, 2);
  EXPECT_EQ(SizeAfter(mesh, 4).desired_workers, 10) << "6.5 workers' load, at a target of 0.7";

  std::ranges::fill(mesh.tick_ms, 1.15);
  EXPECT_EQ(SizeAfter(mesh, 90).desired_workers, 10) << "nine would do, but only just";
  std::ranges::fill(mesh.tick_ms, 0.3);
  EXPECT_GE(SizeAfter(mesh, 55).desired_workers, 10);
  EXPECT_EQ(SizeAfter(mesh, 80).desired_workers, 3);
  EXPECT_FALSE(mesh.balancer->sizing().blocker);
}

TEST(SizingTest, ADesertedWorldShrinksButAnUnmeasuredOneDoesNot) {
  for (const std::uint32_t bots : {0, 5}) {
    TestMesh mesh(4, 4);
    PutAllOnFirst(mesh, 0);
    std::ranges::fill(mesh.bots, bots);
    EXPECT_EQ(SizeAfter(mesh, 55).desired_workers, 4);
    EXPECT_EQ(SizeAfter(mesh, 10).desired_workers, bots == 0 ? 1 : 4);
  }
}

TEST(SizingTest, NamesWhatMoreWorkersWouldNotHelp) {
  TestMesh mesh(4, 2);
  PutAllOnFirst(mesh, 0.1);
  mesh.replication[6] = 3;
  const Sizing sizing = SizeAfter(mesh, 20);
  EXPECT_EQ(sizing.desired_workers, 2);
  const HotSpot blocker = sizing.blocker.value_or(HotSpot{});
  EXPECT_THAT(blocker.containers, ElementsAre(mesh.IdOf(6)));
  EXPECT_EQ(blocker.dominant, "replication");
  ASSERT_EQ(mesh.balancer->heavy_containers().size(), 1);
  EXPECT_EQ(mesh.balancer->heavy_containers()[0].container, ContainerKey{6});
  // In an overloaded fleet, a share is the target utilisation.
  EXPECT_NEAR(mesh.balancer->heavy_containers()[0].shares, 3 / 0.7, 1e-4);
}

TEST(CapacityTest, FlagsRiseAtTheLimitAndFallOnlyWellBelowIt) {
  TestMesh mesh(2, 1);
  PutAllOnFirst(mesh, 0);
  const auto flags_at = [&](double first_ms, double second_ms) {
    mesh.tick_ms = {first_ms, second_ms, 0, 0};
    mesh.Report(20);
    const CapacityFlags& flags = mesh.balancer->at_capacity();
    return std::pair(flags.containers().contains(ContainerKey{0}),
                     flags.workers().contains(kFirst));
  };
  EXPECT_EQ(flags_at(17, 0), std::pair(false, false));
  EXPECT_EQ(flags_at(17, 2), std::pair(false, true));
  EXPECT_EQ(flags_at(19, 0), std::pair(true, true));
  EXPECT_EQ(flags_at(17, 0), std::pair(true, true));
  EXPECT_EQ(flags_at(15, 2), std::pair(false, true));
  EXPECT_EQ(flags_at(15, 0), std::pair(false, false));
}

TEST(PropertyTest, SteadyNoisyLoadSettles) {
  std::size_t early_moves = 0;
  std::size_t late_moves = 0;
  for (std::uint32_t seed = 1; seed <= 4; ++seed) {
    TestMesh mesh(12, 1 + static_cast<int>(seed), seed);
    PutAllOnFirst(mesh, 0);
    SetLumpyLoad(mesh, 8);
    for (std::uint32_t index = 0; seed % 2 == 0 && index + 12 < mesh.tick_ms.size(); ++index) {
      for (const std::uint32_t other : {index + 1, index + 12}) {
        mesh.traffic[{index, other}] =
            static_cast<float>(100 * std::min(mesh.tick_ms[index], mesh.tick_ms[other]));
      }
    }
    mesh.noise = 0.1;
    early_moves += mesh.Run(20);
    EXPECT_LT(mesh.TrueImbalance(), 1 + kTolerance) << "seed " << seed;
    late_moves += mesh.Run(40);
  }
  // Noise can hide a small real imbalance for a while, so a straggler is allowed.
  EXPECT_LE(late_moves, early_moves / 100);
}

// Changes one thing about the mesh at random. The first worker, which reports the groups, stays.
void Disturb(TestMesh& mesh) {
  const auto any_container = [&] { return static_cast<std::uint32_t>(mesh.random() % 64); };
  const WorkerId worker = mesh.fleet.workers[mesh.random() % mesh.fleet.workers.size()].id;
  switch (mesh.random() % 8) {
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
    case 5:
      mesh.fleet.placements[any_container()].pinned_to = worker;
      break;
    case 6:
      mesh.fleet.placements[any_container()].dedicated = mesh.random() % 3 == 0;
      mesh.fleet.placements[any_container()].affinity = mesh.random() % 2;
      mesh.traffic[{any_container(), any_container()}] = 5;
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
    EXPECT_NE(was, before.placements[index].pinned_to);
    const auto set = mesh.balancer->BoundTo(ContainerKey{index}, mesh.board, mesh.now);
    const bool was_whole = std::ranges::all_of(
        set, [&](ContainerKey member) { return before.placements[Raw(member)].owner == was; });
    if (!was_whole) continue;
    for (const ContainerKey member : set) EXPECT_EQ(mesh.fleet.placements[Raw(member)].owner, is);
  }
}

TEST(PropertyTest, NoPlanOfAnyPolicyBreaksAHoldAPinOrAGroupOrLeavesAnOrphan) {
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    TestMesh mesh(8, 3, seed);
    constexpr std::array kPolicies = {"cost", "pack", "curve", "static"};
    ASSERT_TRUE(mesh.balancer->SetPolicy(kPolicies[seed % kPolicies.size()]).ok());
    mesh.noise = 0.3;
    for (int step = 0; step < 40; ++step) {
      Disturb(mesh);
      mesh.Report();
      for (const Assignment& placed : mesh.Place()) {
        const Slot pin = mesh.fleet.SlotOf(mesh.fleet.placements[Raw(placed.container)].pinned_to);
        if (pin == kNoSlot || !mesh.fleet.workers[pin].accepting) continue;
        EXPECT_EQ(placed.to, mesh.fleet.workers[pin].id);
      }
      EXPECT_EQ(mesh.CountOn(kNoWorker), 0);
      for (const FleetWorker& worker : mesh.fleet.workers) {
        EXPECT_TRUE(!worker.leaving || mesh.CountOn(worker.id) == 0);
      }
      const Fleet before = mesh.fleet;
      mesh.Rebalance(/*asked_by_operator=*/step % 5 == 0);
      ExpectRulesKept(mesh, before);
    }
    for (Placement& placement : mesh.fleet.placements) placement.pinned_to = kNoWorker;
    mesh.Run(25);
    for (std::uint32_t index = 0; index < 64; ++index) {
      const auto set = mesh.balancer->BoundTo(ContainerKey{index}, mesh.board, mesh.now);
      EXPECT_EQ(mesh.OwnerOf(index), mesh.OwnerOf(Raw(set.front()))) << "without holds or pins";
    }
  }
}

}  // namespace
}  // namespace tessera::planner
