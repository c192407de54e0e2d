// Diagnostics in a whole mesh: ids that match across processes, the switch, and no effect on play.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "orchestrator/leases/diagnostic_actions.h"
#include "testing/lockstep_cluster.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Push {
  double metres = 0;
};

// "process stage outcome", by correlation id.
using Trails = std::map<std::string, std::vector<std::string>>;

Trails TrailsOf(const v1::GetDiagnosticsResponse& response, const std::string& channel) {
  Trails trails;
  for (const v1::ProcessDiagnostics& process : response.processes()) {
    for (const v1::DiagnosticEvent& event : process.snapshot().events()) {
      if (event.channel() != channel) continue;
      trails[event.correlation_id()].push_back(
          absl::StrCat(process.name(), " ", event.stage(), " ", event.outcome()));
    }
  }
  return trails;
}

template <typename... Steps>
auto HasTrail(Steps... steps) {
  return Contains(::testing::Pair(::testing::_, ElementsAre(steps...)));
}

// Shuttles cross the seam between two workers again and again, and players push their characters.
class ObservedMesh {
 public:
  ObservedMesh() {
    Move("cell_0_0_0", "w1");
    Move("cell_1_0_0", "w2");
  }

  LockstepCluster& cluster() { return cluster_; }
  // All that the game has seen.
  const std::vector<std::string>& history() const { return history_; }

  void Step(int ticks) {
    for (int tick = 0; tick < ticks; ++tick) cluster_.Step();
  }

  template <typename Response>
  absl::StatusOr<Response> Ask(const auto& request) {
    const auto outcome = cluster_.Ask<Response>(request);
    cluster_.ComeToRest();
    cluster_.StepUntil([&] { return outcome->has_value(); }, "answer");
    return outcome->value_or(Response());
  }

  v1::GetDiagnosticsResponse Gather(const v1::GetDiagnosticsRequest& request = {}) {
    return Ask<v1::GetDiagnosticsResponse>(request).value();
  }

  v1::SetDiagnosticsResponse SetVerbose(bool verbose) {
    v1::SetDiagnosticsRequest request;
    request.set_verbose(verbose);
    return Ask<v1::SetDiagnosticsResponse>(request).value();
  }

  void Move(const std::string& container, const std::string& worker) {
    v1::MoveRequest request;
    request.set_container(container);
    request.set_worker(worker);
    // It is refused if the container is there already.
    Ask<v1::MoveResponse>(request).IgnoreError();
    cluster_.Settle();
  }

 private:
  Game MakeGame() {
    Game game;
    const auto kind = game.AddKind<int>("shuttle");
    const auto pushes =
        game.AddCommand<Push>("push", {.fields = {{"metres", &Push::metres}}, .per_second = 5});
    game.AddCharacters(kind);
    game.OnSeed([=](Seeder& seeder) { seeder.Spawn(kind, {50, 0, 50}); });
    game.OnTick([=, this](Container& container) {
      for (const Command<Push>& push : container.Commands(pushes)) {
        history_.push_back(absl::StrCat("command ", push.sequence));
      }
      for (const auto [id, position, turns] : container.Entities(kind)) {
        position.x = container.RandomFor(id).Uniform(1, 199);
        history_.push_back(absl::StrCat(Raw(container.tick()), container.id(), " ", ++turns));
      }
    });
    return game;
  }

  std::vector<std::string> history_;
  LockstepCluster cluster_{
      [this] { return MakeGame(); },
      {.world = "grid = {origin = [0, -50, 0], cell_size = [100, 100, 100], cells = [2, 1, 1]}",
       .settings = {"world.tick_hz=20"}}};
};

TEST(MeshDiagnosticsTest, AHandoverAMoveAndASaveEachHaveOneIdInEveryProcess) {
  ObservedMesh mesh;
  EXPECT_THAT(mesh.SetVerbose(true).unanswered(), IsEmpty());
  mesh.Step(30);
  mesh.Move("cell_1_0_0", "w1");
  mesh.Step(5);

  const v1::GetDiagnosticsResponse all = mesh.Gather();
  EXPECT_THAT(TrailsOf(all, "handover"),
              HasTrail("w1 sent pending", "w1 acknowledged executed", "w2 received accepted"));
  EXPECT_THAT(TrailsOf(all, "save"), HasTrail("orchestrator committed executed", "w2 sent pending",
                                              "w2 acknowledged executed"));
  const Trails moves = TrailsOf(all, "move");
  ASSERT_THAT(moves,
              HasTrail("orchestrator reserved pending", "orchestrator prepared accepted",
                       "orchestrator ended executed", "w1 received accepted", "w2 sent accepted"));
  for (const auto& process : all.processes()) EXPECT_EQ(process.snapshot().active_pending(), 0);

  v1::GetDiagnosticsRequest one;
  one.set_correlation_id(moves.begin()->first);
  EXPECT_EQ(TrailsOf(mesh.Gather(one), "move"), moves);
  EXPECT_THAT(TrailsOf(mesh.Gather(one), "save"), IsEmpty());
  one.set_correlation_id("ines");
  EXPECT_TRUE(absl::IsInvalidArgument(mesh.Ask<v1::GetDiagnosticsResponse>(one).status()));
}

TEST(MeshDiagnosticsTest, AHealthyMeshOnlyCountsUntilItIsVerbose) {
  ObservedMesh mesh;
  mesh.Step(40);
  const v1::GetDiagnosticsResponse all = mesh.Gather();
  ASSERT_EQ(all.processes_size(), 3);
  for (const auto& process : all.processes()) EXPECT_THAT(process.snapshot().events(), IsEmpty());
  EXPECT_GT(all.processes(1).snapshot().counters().at("handover|acknowledged|executed"), 3);
}

TEST(MeshDiagnosticsTest, TheSwitchReachesAWorkerThatJoinsLater) {
  ObservedMesh mesh;
  mesh.SetVerbose(true);
  mesh.cluster().AddWorker();
  mesh.cluster().Settle();
  const auto is_verbose = [&] {
    return mesh.cluster().WorkerNamed("w3").core()->diagnostics().verbose();
  };
  EXPECT_TRUE(is_verbose());
  mesh.SetVerbose(false);
  EXPECT_FALSE(is_verbose());
}

TEST(MeshDiagnosticsTest, ASilentWorkerIsListedAsSuch) {
  ObservedMesh mesh;
  mesh.cluster().WorkerNamed("w2").Pause(1h);
  const v1::GetDiagnosticsResponse all = mesh.Gather();
  ASSERT_EQ(all.processes_size(), 3);
  EXPECT_TRUE(all.processes(1).has_snapshot());
  EXPECT_EQ(all.processes(2).name(), "w2");
  EXPECT_FALSE(all.processes(2).has_snapshot());
}

std::vector<std::string> PlayThroughTrouble(bool verbose) {
  ObservedMesh mesh;
  mesh.SetVerbose(verbose);
  testing::Client& ines = mesh.cluster().Connect("ines", {});
  std::vector<std::string> told;
  for (int tick = 0; tick < 90; ++tick) {
    ines.Send("push", {{"metres", 1.0}});
    mesh.Step(1);
    told.push_back(absl::StrCat(ines.settled(), " ", ines.TakeNotices().size()));
    if (tick == 30) mesh.Move("cell_0_0_0", "w2");
    if (tick == 60) mesh.cluster().WorkerNamed("w2").Kill();
  }
  EXPECT_EQ(TrailsOf(mesh.Gather(), "save").empty(), !verbose);
  EXPECT_THAT(mesh.history(), Contains("command 1"));
  told.insert(told.end(), mesh.history().begin(), mesh.history().end());
  return told;
}

TEST(MeshDiagnosticsTest, VerboseChangesNoOutcome) {
  EXPECT_EQ(PlayThroughTrouble(true), PlayThroughTrouble(false));
}

}  // namespace
}  // namespace tessera::sim
