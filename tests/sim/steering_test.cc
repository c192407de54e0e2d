// Stories of the planner in a whole mesh, and of the operators and games that steer it.
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "tests/sim/scenario.h"

namespace tessera::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// A row of twelve cells, each of which costs what a story says. A tick has 50 ms.
class Row final : public Workload {
 public:
  static constexpr int kCells = 12;

  static std::string Cell(int number) { return absl::StrCat("cell_", number, "_0_0"); }

  // What the game was told in a container's latest tick.
  struct Flags {
    bool container = false;
    bool worker = false;
    bool first_cell = false;
  };

  struct Script {
    std::string tables;
    Duration usual_cost = 1ms;
    std::map<std::string, Duration> costs;
    // Each second, a cost strays by up to this share of itself.
    double noise = 0;
    // What a container's first tick on a worker costs besides.
    Duration cold_cost{};

    std::map<std::string, Flags> flags;
    bool ever_flagged = false;
  };

  explicit Row(Script& script) : script_(script) {}

  std::string WorldFile() const override {
    return "[world]\ntick_hz = 20\n[grid]\ncell_size = [10, 10, 10]\ncells = [12, 1, 1]\n" +
           script_.tables;
  }

  Game MakeGame(CheckedCluster& cluster, WorkerProcess& worker) const override {
    Game game;
    const Kind<int> post = game.AddKind<int>("post");
    game.OnSeed([&cluster, post](Seeder& seeder) {
      for (int cell = 0; cell < kCells; ++cell) {
        const std::optional<EntityId> id = seeder.Spawn(post, {cell * 10.0 + 5, 5, 5});
        if (id) cluster.Tell(&Witness::OnSpawn, *id);
      }
    });
    game.OnTick([this, &worker, warm = std::set<std::string>()](Container& container) mutable {
      if (warm.insert(container.id()).second) worker.Work(script_.cold_cost);
      worker.Work(CostOf(container));
      const Flags flags = {container.at_capacity(), container.worker_at_capacity(),
                           container.IsAtCapacity({.position = {5, 5, 5}})};
      script_.flags[container.id()] = flags;
      script_.ever_flagged |= flags.container || flags.worker || flags.first_cell;
    });
    return game;
  }

  Duration LongestStandstill() const override { return Duration::max(); }

 private:
  Duration CostOf(const Container& container) const {
    const auto cost = script_.costs.find(container.id());
    Random random = Random(Raw(container.tick()) / 20)
                        .Fork(static_cast<std::uint64_t>(container.box().center.x));
    return FromSeconds(ToSeconds(cost == script_.costs.end() ? script_.usual_cost : cost->second) *
                       (1 + script_.noise * random.Uniform(-1, 1)));
  }

  Script& script_;
};

class SteeringTest : public Scenario {
 protected:
  void StartRow(int workers, std::vector<std::string> overrides = {}) {
    overrides.insert(overrides.begin(), "planner.max_moves=8");
    Start({.workers = workers,
           .workload = std::make_shared<Row>(script_),
           .overrides = std::move(overrides)});
  }

  void RestartOrchestrator(const std::vector<std::string>& overrides = {}) {
    cluster().Reconfigure(overrides);
    cluster().RunFor(1s);
    Settle();
  }

  std::string OwnerOfCell(int number) {
    const WorkerProcess* owner = OwnerOf(Row::Cell(number));
    return owner == nullptr ? "" : owner->name();
  }
  std::string AnotherThan(const std::string& worker) { return worker == "w1" ? "w2" : "w1"; }

  absl::Status SetPolicy(const std::string& policy) {
    v1::SetPolicyRequest request;
    request.set_policy(policy);
    return Ask<v1::SetPolicyResponse>(request).status();
  }

  absl::StatusOr<v1::PinResponse> Pin(int cell, const std::string& worker) {
    v1::PinRequest request;
    request.set_container(Row::Cell(cell));
    request.set_worker(worker);
    return Ask<v1::PinResponse>(request);
  }

  absl::Status Unpin(int cell) {
    v1::UnpinRequest request;
    request.set_container(Row::Cell(cell));
    return Ask<v1::UnpinResponse>(request).status();
  }

  Row::Script script_;
};

TEST_F(SteeringTest, ALoadThatCannotBeEvenedComesToRestHoweverNoisyItsReports) {
  script_.costs[Row::Cell(5)] = 20ms;
  script_.noise = 0.2;
  StartRow(3);
  cluster().RunFor(30s);
  EXPECT_THAT(ContainersOf(OwnerOfCell(5)), SizeIs(1));
  const std::uint64_t started = moves().started;
  for (int round = 0; round < 10; ++round) {
    // Its reports come late.
    Worker("w2").Hang(1500ms);
    cluster().RunFor(12s);
  }
  EXPECT_EQ(moves().started, started);
}

TEST_F(SteeringTest, ANewWorkerIsFilledThoughTheOthersAreEvenAndByItsCapacity) {
  StartRow(4);
  cluster().RunFor(15s);
  cluster().StartWorker("big", /*capacity=*/2);
  cluster().RunFor(60s);
  EXPECT_THAT(ContainersOf("big"), SizeIs(4));
  EXPECT_EQ(State().workers(4).capacity(), 2);
}

TEST_F(SteeringTest, TheDesiredCountLeapsToWhatIsNeededAndNamesWhatBlocksIt) {
  script_.usual_cost = 4ms;
  StartRow(2, {"planner.target_utilization=0.25", "planner.shrink_seconds=10"});
  Await([&] { return State().scaling().desired_workers() != 2; });
  EXPECT_EQ(State().scaling().desired_workers(), 4);
  EXPECT_FALSE(State().scaling().has_blocker());

  script_.usual_cost = 100us;
  script_.costs[Row::Cell(7)] = 30ms;
  Await([&] { return State().scaling().desired_workers() == 2; });
  EXPECT_EQ(State().scaling().blocker().container(), Row::Cell(7));
  EXPECT_EQ(State().scaling().blocker().dominant(), "simulation");
}

TEST_F(SteeringTest, ACrashDoesNotLowerTheDesiredCount) {
  StartRow(3);
  Worker("w3").harmed = true;
  Worker("w3").Kill();
  EXPECT_FALSE(cluster().RunUntil([&] { return State().scaling().desired_workers() != 3; }, 10s));
}

TEST_F(SteeringTest, AColdFirstTickShutsNoDoor) {
  script_.cold_cost = 100ms;
  StartRow(2);
  cluster().RunFor(5s);
  ASSERT_TRUE(Move(Row::Cell(0), AnotherThan(OwnerOfCell(0))).ok());
  cluster().RunFor(20s);
  EXPECT_FALSE(script_.ever_flagged);
  EXPECT_EQ(State().scaling().desired_workers(), 2);
}

TEST_F(SteeringTest, TheGameHearsWhichContainersAndWorkersAreFullUntilTheyAreWellBelowIt) {
  StartRow(2, {"planner.max_moves=0", "cost.capacity_saturation=0.5"});
  const auto flags = [&](int cell) { return script_.flags[Row::Cell(cell)]; };
  ASSERT_EQ(OwnerOfCell(0), OwnerOfCell(1));
  ASSERT_NE(OwnerOfCell(0), OwnerOfCell(11));

  script_.costs[Row::Cell(0)] = 30ms;
  Await([&] { return flags(0).container && flags(1).worker && flags(11).first_cell; });
  EXPECT_FALSE(flags(1).container);
  EXPECT_FALSE(flags(11).worker);
  EXPECT_THAT(State().at_capacity(), ElementsAre(Row::Cell(0)));

  script_.costs[Row::Cell(0)] = 24ms;
  cluster().RunFor(20s);
  EXPECT_TRUE(flags(0).container);

  // The flags fall while no orchestrator is there to say so.
  script_.costs.clear();
  RestartOrchestrator();
  Await([&] { return !flags(0).container && !flags(1).worker && !flags(11).first_cell; });
}

TEST_F(SteeringTest, AChosenPolicyOutlivesTheOrchestratorUntilTheWorldFileNamesAnother) {
  StartRow(2);
  EXPECT_THAT(MessageOf(SetPolicy("best")), HasSubstr("curve"));
  ASSERT_TRUE(SetPolicy("pack").ok());
  RestartOrchestrator();
  EXPECT_EQ(State().policy(), "pack");
  Await([&] { return ContainersOf("w1").empty() || ContainersOf("w2").empty(); });

  RestartOrchestrator({"planner.policy=static"});
  EXPECT_EQ(State().policy(), "static");
  RestartOrchestrator({"planner.policy=cost"});
  EXPECT_EQ(State().policy(), "cost");
}

TEST_F(SteeringTest, APinWaitsForAHoldRefusesMovesAndOutlivesItsWorkerAndTheOrchestrator) {
  StartRow(2);
  const std::string first = OwnerOfCell(0);
  const std::string second = AnotherThan(first);
  ASSERT_TRUE(Hold(Row::Cell(0), 5).ok());
  EXPECT_THAT(Pin(0, second).value().delay(), HasSubstr("is held"));
  Await([&] { return OwnerOfCell(0) == second; });
  Settle();
  EXPECT_THAT(MessageOf(Move(Row::Cell(0), first)), HasSubstr("pinned to " + second));

  RestartOrchestrator();
  Worker(second).harmed = true;
  Worker(second).Kill();
  cluster().RunFor(30s);
  EXPECT_EQ(OwnerOfCell(0), second);

  ASSERT_TRUE(Unpin(0).ok());
  EXPECT_THAT(State().pins(), IsEmpty());
  EXPECT_TRUE(Move(Row::Cell(0), first).ok());
}

TEST_F(SteeringTest, NewPlacementsInTheWorldFileApplyWithoutRestartingAWorker) {
  StartRow(3);
  const std::string heir = AnotherThan(OwnerOfCell(0));
  script_.tables = "[[placement]]\ncontainers = ['cell_0_0_0']\npin = '" + heir + R"('
    [[placement]]
    containers = ["cell_6_0_0"]
    dedicated = true
    [[placement]]
    containers = ["cell_2_0_0", "cell_10_0_0"]
    affinity = "twins")";
  RestartOrchestrator();
  cluster().RunFor(60s);
  EXPECT_THAT(cluster().all_workers(), SizeIs(3));
  EXPECT_EQ(OwnerOfCell(0), heir);
  EXPECT_THAT(ContainersOf(OwnerOfCell(6)), SizeIs(1));
  EXPECT_EQ(OwnerOfCell(2), OwnerOfCell(10));
  EXPECT_THAT(MessageOf(Unpin(0)), HasSubstr("by the world file"));

  ASSERT_TRUE(Pin(0, AnotherThan(heir)).ok());
  cluster().RunFor(20s);
  EXPECT_EQ(OwnerOfCell(0), AnotherThan(heir));
  ASSERT_TRUE(Unpin(0).ok());
  Await([&] { return OwnerOfCell(0) == heir; });
}

}  // namespace
}  // namespace tessera::sim
