// What the core tells an operator of its past, its reasons and its counts.

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/unit/leases/core_test.h"

namespace tessera::orchestrator {
namespace {

constexpr const char* kStreet = R"(
grid = {cell_size = [100, 100, 100], cells = [4, 1, 1]}
planner = {policy = "static", interval_seconds = 1}
)";

// Four cells in a row, of which `a` has the first two and `b` the others.
class OverviewTest : public CoreTest {
 protected:
  OverviewTest() : CoreTest(kStreet, /*expected_workers=*/2) {
    for (std::uint64_t index = 0; index < 4; ++index) {
      Activate(OwnerOf(ContainerKey{index}), ContainerKey{index});
    }
  }

  // For that long, the first two cells take 4 ms of each tick and the others nothing.
  void RunLopsided(Duration time) {
    for (const Instant end = now_ + time; now_ < end; Pass(1s)) {
      Post(a_, R"("containers":[{"id":"cell_0_0_0","bots":9,"tickMs":4},
                                {"id":"cell_1_0_0","players":1,"tickMs":4}])");
      Post(b_, R"("containers":[])");
    }
  }

  v1::RebalanceResponse Preview(const std::string& policy) {
    v1::RebalanceRequest request;
    request.set_dry_run(true);
    request.set_policy(policy);
    return Ask<v1::RebalanceResponse>(request).value();
  }

  void Choose(const std::string& policy) {
    v1::SetPolicyRequest request;
    request.set_policy(policy);
    ASSERT_TRUE(Ask<v1::SetPolicyResponse>(request).ok());
  }

  v1::Decision LastDecision(const std::string& container = "") {
    v1::ListDecisionsRequest request;
    request.set_container(container);
    return Ask<v1::ListDecisionsResponse>(request).value().decisions().at(0);
  }
};

TEST_F(OverviewTest, APreviewShowsWhatAnotherPolicyWouldDoAndChangesNothing) {
  RunLopsided(8s);
  EXPECT_EQ(Preview("").verdict(), "the static policy does not balance");
  const v1::RebalanceResponse preview = Preview("cost");
  ASSERT_EQ(preview.moves_size(), 1);
  EXPECT_NEAR(preview.imbalance_before(), 2, 0.01);
  EXPECT_NEAR(preview.imbalance_after(), 1, 0.01);
  EXPECT_EQ(preview.workers(1).worker(), "b");
  EXPECT_NEAR(preview.workers(1).before(), 0, 0.01);
  EXPECT_NEAR(preview.workers(1).after(), 0.24, 0.01);
  EXPECT_EQ(State().policy(), "static");
  EXPECT_EQ(State().moves_size(), 0);
}

TEST_F(OverviewTest, ThePlannerSaysWhyItRestsOnceForEachCause) {
  RunLopsided(12s);
  const v1::Decision rest = LastDecision();
  EXPECT_EQ(rest.kind(), "rest");
  EXPECT_EQ(rest.reason(), "the static policy does not balance");
  RunLopsided(5s);
  EXPECT_EQ(LastDecision().sequence(), rest.sequence());

  for (int column = 0; column < 4; ++column) Hold(absl::StrFormat("cell_%d_0_0", column));
  Choose("cost");
  EXPECT_EQ(LastDecision().reason(), "the policy is now cost");
  RunLopsided(5s);
  EXPECT_THAT(State().planner_verdict(), HasSubstr("held, pinned or dedicated containers keep"));
  EXPECT_EQ(LastDecision().reason(), State().planner_verdict());
}

TEST_F(OverviewTest, AMoveIsListedWithItsReasonAndThenItsOutcome) {
  ASSERT_TRUE(MoveToB("cell_0_0_0").ok());
  const v1::Decision move = LastDecision("cell_0_0_0");
  EXPECT_EQ(absl::StrCat(move.from(), ">", move.to(), " ", move.outcome(), ": ", move.reason()),
            "a>b moving: an operator asked for it");
  EXPECT_EQ(State().planner_verdict(), "1 container is moving");
  Hold("cell_0_0_0");
  Pass(3s);
  EXPECT_EQ(LastDecision("cell_0_0_0").outcome(), "called off");
}

TEST_F(OverviewTest, HistoryFollowsWorkersAndContainers) {
  RunLopsided(8s);
  v1::GetHistoryRequest request;
  request.set_after_unix_ms(State().unix_ms() - 3000);
  const v1::GetHistoryResponse history = Ask<v1::GetHistoryResponse>(request).value();
  EXPECT_THAT(history.imbalance(), testing::ElementsAre(2, 2, 2));
  EXPECT_THAT(history.workers(0).tick_ms(), testing::ElementsAre(8, 8, 8));
  EXPECT_EQ(State().workers(0).bots(), 9);

  v1::GetContainerHistoryRequest cell;
  cell.set_container("cell_1_0_0");
  const auto loads = Ask<v1::GetContainerHistoryResponse>(cell).value().simulation_load();
  ASSERT_GE(loads.size(), 4);
  EXPECT_NEAR(*loads.rbegin(), 0.24, 0.01);
}

TEST(HistoryTest, IsBoundedWhileWorkersComeAndGo) {
  History history;
  for (std::int64_t second = 1; second <= 1000; ++second) {
    history.Add({.unix_ms = second}, {{"steady", {1, 0}}, {absl::StrCat("pod-", second), {2, 0}}});
    history.AddContainers(second, {{ContainerKey{3}, {}}});
    history.Watch(ContainerKey{static_cast<std::uint64_t>(second)});
  }
  const v1::GetHistoryResponse all = history.Describe(0);
  EXPECT_EQ(all.unix_ms_size(), History::kMaxSamples);
  EXPECT_EQ(all.workers_size(), 2 + History::kMaxAbsentWorkers);
  const auto gone = std::ranges::find(all.workers(), "pod-998", &v1::WorkerHistory::worker);
  EXPECT_THAT(gone->tick_ms(), testing::ElementsAre(2, 0, 0));
  EXPECT_EQ(history.Describe(ContainerKey{3}, 0).unix_ms_size(), History::kMaxContainerSamples);
  EXPECT_EQ(history.watched().size(), History::kMaxWatched);
}

TEST_F(OverviewTest, APortalBetweenConflictingPinsIsReportedWithThem) {
  Pin("cell_0_0_0", a_);
  Pin("cell_3_0_0", b_);
  EXPECT_EQ(State().shut_portals_size(), 0);
  Post(a_, R"("portalLinks":[{"id":"ff","portal":"hatch","state":"Preparing","split":1,
                              "wait":"FarWorkerHandshake","in":["cell_0_0_0","cell_3_0_0"]}])");
  const v1::ShutPortal shut = State().shut_portals().at(0);
  EXPECT_EQ(shut.portal(), "hatch");
  EXPECT_EQ(shut.holder(), 255);
  EXPECT_EQ(shut.pins_size(), 2);
  v1::ExplainRequest explain;
  explain.set_container("cell_3_0_0");
  EXPECT_EQ(Ask<v1::ExplainResponse>(explain).value().shut_portals_size(), 1);
}

using CountsTest = CoreTest;

TEST_F(CountsTest, ACharactersHomeIsInNoListOrCountButItsOwn) {
  const ContainerKey home = KeyOf(ContainerType::kHome, 12345);
  const std::uint32_t version = ledger().world().geometry_version();
  Visit(home);
  ASSERT_TRUE(IsOwned(home));
  EXPECT_EQ(State().open_homes(), 1);
  EXPECT_EQ(State().containers() + State().leases_size() + State().workers(0).containers(), 0);
  Pass(6s);
  Retire(a_, home, {{.id = 7}}, /*wake_tick=*/1'000'000);
  ASSERT_NE(ledger().TenureOf(home).lease, nullptr);
  EXPECT_EQ(State().open_homes() + State().idle_containers(), 0);
  EXPECT_EQ(ledger().world().geometry_version(), version);
}

TEST_F(CountsTest, TheKeptCountsAgreeWithTheLeasesThroughAnyChanges) {
  std::mt19937 random(5);
  for (int step = 0; step < 150; ++step) {
    const std::string name = absl::StrFormat("cell_%d_0_0", random() % 40);
    const ContainerKey cell = Key(name);
    if (step == 140) Crash(a_);
    if (!IsOwned(cell)) {
      Want(random() % 2 == 0 ? a_ : b_, cell);
    } else if (random() % 2 == 0) {
      Activate(OwnerOf(cell), cell);
    } else {
      MoveToB(name).IgnoreError();
    }
    const v1::GetStateResponse state = State();
    const LeaseCounts counts = CountLeases(*core_);
    const auto listed = [&](const std::string& value, auto field) {
      return std::ranges::count(state.leases(), value, field);
    };
    ASSERT_EQ(state.active_containers(), listed("active", &v1::LeaseState::state));
    ASSERT_EQ(counts.loading, listed("loading", &v1::LeaseState::state));
    ASSERT_EQ(counts.recovering, listed("recovering", &v1::LeaseState::state));
    for (const v1::WorkerState& worker : state.workers()) {
      ASSERT_EQ(worker.containers(), listed(worker.id(), &v1::LeaseState::worker));
    }
  }
}

TEST_F(CountsTest, AScopesNameIsAnsweredWithHowItsContainersAreNamed) {
  EXPECT_THAT(MessageOf(MoveToB("cellar")), HasSubstr("named like \"cellar/42/hall\""));
}

}  // namespace
}  // namespace tessera::orchestrator
