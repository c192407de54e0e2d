// Stories of crowds: those that are split and merged again, and those that no cut can help.
#include <algorithm>
#include <string>

#include "common/json.h"
#include "tests/sim/scenario.h"

namespace tessera::sim {
namespace {

using ::testing::HasSubstr;

constexpr const char* kSquare = "cell_1_0_1";

struct CrowdOptions {
  bool allows_splitting = true;
  int guests = 400;
  // How far the crowd spreads each way from the middle of the square.
  double reach = 45;
  bool one_group = false;
  bool aboard = false;
  // Spent on the square whoever is in it.
  Duration fixed_work{};
};

// Guests cost 100 µs each, so 400 of them take 80% of a worker.
class Crowd final : public Workload {
 public:
  explicit Crowd(const CrowdOptions& options) : options_(options) {}

  std::string WorldFile() const override {
    return "[world]\ntick_hz = 20\n[grid]\norigin = [0, -50, 0]\ncell_size = [100, 100, 100]\n"
           "cells = [4, 1, 4]\n[cost]\ncapacity_saturation = 0.5\n";
  }
  Duration LongestStandstill() const override { return Duration::max(); }

  Game MakeGame(CheckedCluster& cluster, WorkerProcess& worker) const override {
    Game game;
    if (options_.allows_splitting) game.AllowSplitting();
    const Kind<Vec3> guest = game.AddKind<Vec3>("guest", {.findable = false});
    const Kind<Vec3> barge = game.AddKind<Vec3>("barge", {.deck = Deck{.size = {95, 10, 95}}});
    game.OnSeed([=, this, &cluster](Seeder& seeder) {
      constexpr Vec3 kMiddle{150, 0, 150};
      Random random(1);
      if (options_.aboard) cluster.Tell(&Witness::OnSpawn, *seeder.Spawn(barge, kMiddle));
      for (int made = 0; made < options_.guests; ++made) {
        const Vec3 spot{random.Uniform(-1, 1), 0, random.Uniform(-1, 1)};
        const Vec3 home{random.Uniform(0, 400), 0, random.Uniform(0, 400)};
        const EntityId id = *seeder.Spawn(guest, kMiddle + spot * options_.reach, home);
        if (options_.one_group) seeder.SetGroup(id, GroupId{1});
        cluster.Tell(&Witness::OnSpawn, id);
      }
    });
    game.OnTick([=, this, &worker](Container& container) {
      if (container.id() == kSquare) worker.Work(options_.fixed_work);
      for (auto [id, position, home] : container.Entities(guest)) {
        worker.Work(100us);
        if (is_over) position = home;
      }
    });
    return game;
  }

  bool is_over = false;

 private:
  const CrowdOptions options_;
};

class CrowdTest : public Scenario {
 protected:
  void Gather(const CrowdOptions& options, int workers = 4, std::vector<std::string> more = {}) {
    crowd_ = std::make_shared<Crowd>(options);
    more.emplace_back("planner.max_moves=8");
    Start({.workers = workers, .workload = crowd_, .overrides = std::move(more)});
  }

  std::size_t Pieces() {
    return core().geometry().PiecesOf(*core().geometry().Find(kSquare)).size();
  }
  const auto& counts() { return core().scheduler().splitting().counts(); }

  std::string Saturated() {
    JsonWriter json;
    core().scheduler().balancer().WriteSaturated(json);
    return json.Take();
  }

  void ExpectRefusal(const std::string& cause, const std::string& reason) {
    cluster().RunFor(8s);
    EXPECT_EQ(Pieces(), 1);
    const std::string state = Saturated();
    EXPECT_THAT(state, HasSubstr(R"("cause":")" + cause));
    EXPECT_THAT(state, HasSubstr(reason));
  }

  std::shared_ptr<Crowd> crowd_;
};

TEST_F(CrowdTest, IsSharedOutAtOnceStaysStillAndIsMergedOnceItHasGone) {
  Gather({});
  const Duration until_split = Await([&] { return Pieces() > 1; });
  EXPECT_LT(until_split, 5s);
  cluster().RunFor(4s);
  EXPECT_LT(State().imbalance(), 1.25);
  cluster().RunFor(30s - 4s - until_split);
  const std::uint64_t moved = moves().started;
  cluster().RunFor(60s);
  EXPECT_EQ(moves().started, moved);
  EXPECT_EQ(counts().splits, 1);
  EXPECT_EQ(counts().merges, 0);

  crowd_->is_over = true;
  Await([&] { return Pieces() == 1; });
  cluster().RunFor(5s);
  EXPECT_EQ(State().leases_size(), 16);
  cluster().RunFor(60s);
  EXPECT_EQ(counts().splits, 1);
  EXPECT_TRUE(ledger().cuts().empty());
}

TEST_F(CrowdTest, GetsNoMorePartsThanAllowed) {
  Gather({}, 4, {"planner.max_parts=2", "cost.capacity_saturation=0.3"});
  cluster().RunFor(15s);
  EXPECT_EQ(Pieces(), 2);
  EXPECT_THAT(Saturated(), HasSubstr("planner.max_parts"));
}

TEST_F(CrowdTest, IsLeftWholeIfItIsLight) {
  Gather({.guests = 30});
  cluster().RunFor(10s);
  EXPECT_EQ(Pieces(), 1);
}

TEST_F(CrowdTest, IsLeftWholeOnOneWorkerThatCanBearIt) {
  Gather({.guests = 300}, 1);
  cluster().RunFor(10s);
  EXPECT_EQ(Pieces(), 1);
}

TEST_F(CrowdTest, ThatOverloadsItsOnlyWorkerIsSplitAndCallsForAnother) {
  Gather({.guests = 450}, 1);
  const planner::Sizing& sizing = core().scheduler().balancer().sizing();
  Await([&] { return sizing.desired_workers == 2; });
  EXPECT_GT(Pieces(), 1);
  EXPECT_FALSE(sizing.blocker.has_value());
}

TEST_F(CrowdTest, IsSplitOnlyOnceItsHoldHasEnded) {
  Gather({});
  ASSERT_TRUE(Hold(kSquare, 100).ok());
  ExpectRefusal("held", "not split while it is held");
  ASSERT_TRUE(Release(kSquare).ok());
  Await([&] { return Pieces() > 1; });
}

TEST_F(CrowdTest, AtOneSpotIsReported) {
  Gather({.reach = 2});
  ExpectRefusal("no-boundary", "all at one spot");
}

TEST_F(CrowdTest, ThatIsOneGroupIsReported) {
  Gather({.one_group = true});
  ExpectRefusal("cohesion-group", "is one group");
}

TEST_F(CrowdTest, OnOneCarrierIsReported) {
  Gather({.aboard = true});
  ExpectRefusal("no-boundary", "one carrier's riders");
}

TEST_F(CrowdTest, WhoseCostIsNotInItsEntitiesIsReported) {
  Gather({.guests = 3, .fixed_work = 35ms});
  ExpectRefusal("no-boundary", "not in its entities");
}

TEST_F(CrowdTest, OfAGameThatDoesNotAllowSplittingIsReported) {
  Gather({.allows_splitting = false});
  ExpectRefusal("no-boundary", "does not allow splitting");
}

TEST_F(CrowdTest, IsReportedWhileSplittingIsOff) {
  Gather({}, 4, {"planner.split=false"});
  ExpectRefusal("no-boundary", "planner.split is off");
}

}  // namespace
}  // namespace tessera::sim
