// Games that crash, hang, load slowly, hold a container or own their loop.

#include "tests/e2e/faults/fault_test.h"

namespace tessera::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kContainer = "cell_3_0_3";

class GameTest : public FaultTest {
 protected:
  // It begins once the sandbox has a file named "fault".
  void PrepareFault(const std::string& fault) {
    Set("game.fault", fault);
    Set("game.fault_container", kContainer);
    Set("game.fault_file", sandbox().folder() / "fault");
    if (fault == "hang") Set("mesh.hang_timeout_seconds", "1");
  }

  Json Api(const std::string& path) { return Json(Get(file().http_address, path, token()).body); }

  // As of the only worker's next document, or nothing before its first.
  std::optional<std::size_t> LoadedCells() {
    const std::vector<Json> workers = Api("/api/map")["workers"].Items();
    if (workers.empty()) return std::nullopt;
    return workers[0]["doc"]["loadedCells"].Items().size();
  }
};

class QuarantineTest : public GameTest, public testing::WithParamInterface<std::string> {};

TEST_P(QuarantineTest, AContainerThatKillsItsWorkersIsSetAsideUntilItIsReleased) {
  PrepareFault(GetParam());
  StartMesh(3);
  const std::filesystem::path fault = sandbox().WriteFile("fault", "");
  AwaitState("a quarantine", [](const State& state) { return !state.quarantined().empty(); });
  const State state = AwaitSettled(1);
  EXPECT_THAT(state.quarantined(), ElementsAre(kContainer));
  EXPECT_EQ(Fences(GetParam() == "hang" ? "hung" : "crashed"), 2);

  const Json listed(absl::StrCat("[\"", kContainer, "\"]"));
  EXPECT_THAT(Tessera({"status"}), HasSubstr(absl::StrCat("Quarantined ", kContainer)));
  EXPECT_EQ(Json(Tessera({"status", "--json"}))["quarantined"], listed);
  EXPECT_EQ(Api("/api/state")["quarantined"], listed);
  EXPECT_EQ(Metric("tessera_containers_quarantined"), 1);
  // Its entities are saved and not live, which is no loss.
  EXPECT_LT(LiveIds().size(), ids_.size());
  EXPECT_TRUE(SavedIds() == ids_);

  std::filesystem::remove(fault);
  Tessera({"release", kContainer});
  EXPECT_THAT(AwaitSettled(1).quarantined(), IsEmpty());
  ExpectSameEntities();
}

INSTANTIATE_TEST_SUITE_P(Faults, QuarantineTest, testing::Values("segfault", "exception", "hang"),
                         [](const auto& fault) { return fault.param; });

TEST_F(GameTest, UpReplacesAWorkerWhoseGameNeverReturns) {
  PrepareFault("hang");
  Up(1);
  const auto hung = static_cast<pid_t>(WorkerIn(AwaitSettled(1), "w1").pid());
  ids_ = SavedIds();

  sandbox().WriteFile("fault", "");
  Await("the hung worker to end", [&] { return !IsAlive(hung); });
  std::filesystem::remove(sandbox().folder() / "fault");
  Tessera({"release", kContainer});
  AwaitSettled(1);
  ExpectSameEntities();
}

TEST_F(GameTest, AGameThatOwnsItsLoopIsMovedDrainedAndSavedLikeAnyOther) {
  Set("game.own_loop", "true");
  StartMesh(2);
  Tessera({"drain", "w1"});
  EXPECT_EQ(worker(1).AwaitExit(), 0);
  AwaitSettled(1);
  ExpectSameEntities();
  Tessera({"stop"});
  EXPECT_EQ(worker(2).AwaitExit(), 0);
}

TEST_F(GameTest, ACellCountsAsLoadedOnlyOnceThePrepareHookSignals) {
  Set("game.content_file", sandbox().folder() / "content");
  StartOrchestrator(1);
  StartWorker("w1");
  Await("a telemetry document", [&] { return LoadedCells().has_value(); });
  EXPECT_EQ(LoadedCells(), 0);
  const State loading =
      AwaitState("leases", [](const State& state) { return state.leases_size(); });
  EXPECT_EQ(LeaseOf(loading, kContainer).state(), "loading");

  sandbox().WriteFile("content", "");
  const State settled = AwaitSettled(1);
  Await("every cell to be loaded", [&] { return LoadedCells() == settled.containers(); });
}

TEST_F(GameTest, AGamesOwnHoldStopsAMoveAndOutlastsARelease) {
  Set("game.held_container", kContainer);
  StartMesh(2);
  const State state = AwaitState("a hold", [](const State& now) { return !now.holds().empty(); });
  const std::string owner = LeaseOf(state, kContainer).worker();
  EXPECT_EQ(state.holds(0).container(), kContainer);
  EXPECT_EQ(state.holds(0).worker(), owner);

  EXPECT_THAT(Tessera({"release", kContainer}), HasSubstr("these holds remain"));
  const Outcome move = TryTessera({"move", kContainer, owner == "w1" ? "w2" : "w1"});
  EXPECT_EQ(move.code, kExitFailed);
  EXPECT_THAT(move.errors, HasSubstr("by worker " + owner));
}

}  // namespace
}  // namespace tessera::e2e
