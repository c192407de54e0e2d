// The commands that question, steer and size a running mesh.

#include <algorithm>
#include <csignal>

#include "absl/strings/match.h"
#include "tests/e2e/harness/http.h"
#include "tests/e2e/harness/mesh_test.h"

namespace tessera::e2e {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class SteeringTest : public MeshTest {
 protected:
  SteeringTest() {
    UseTrialGame();
    Unset("game.travellers");
    Set("game.walkers", "500");
  }

  Json Ask(Arguments arguments) {
    arguments.emplace_back("--json");
    return Json(Tessera(std::move(arguments)));
  }

  void ExpectRefusal(const Arguments& arguments, const std::string& cause) {
    const Outcome outcome = TryTessera(arguments);
    EXPECT_NE(outcome.code, 0);
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }

  bool AnySeriesHas(const std::string& label) {
    return std::ranges::any_of(Scrape(file().http_address), [&](const auto& series) {
      return absl::StrContains(series.first, label);
    });
  }
};

TEST_F(SteeringTest, AutoscalingGrowsUnderLoadAndShrinksWithoutItLosingNothing) {
  // A worker is to spend 5 microseconds on a tick, which no machine can.
  Set("game.walkers", "20000");
  Set("planner.target_utilization", "0.001");
  Set("world.tick_hz", "200");
  Up(1, {"--autoscale", "1:2"});
  const Ids ids = LiveIds();
  EXPECT_GE(AwaitSettled(2).scaling().desired_workers(), 2);
  Tessera({"stop"});

  Set("planner.target_utilization", "100");
  Set("planner.shrink_seconds", "0");
  Process& up = Up(3, {"--autoscale", "2:3"});
  EXPECT_EQ(AwaitSettled(2).scaling().desired_workers(), 1);
  EXPECT_EQ(LiveIds(), ids);
  EXPECT_THAT(up.Errors(), Not(HasSubstr("restarting a process")));
}

TEST_F(SteeringTest, ACountSetByHandIsFollowedAndTheSeriesOfWhatHasGoneGoToo) {
  // Whatever has any load is at capacity, and so has a series.
  Set("cost.capacity_saturation", "1e-9");
  Set("grid.cells", "[2,1,2]");
  Set("game.span", "400");
  Process& up = Up(1);
  const Ids ids = LiveIds();
  ExpectRefusal({"scale", "0"}, "or auto");
  // Of less volume than a cell, so that those who walk in it are its own.
  const std::string camp = Ask({"container", "add", "camp", "--center", "200,0,200", "--size",
                                "300,20,300"})["container"]["id"]
                               .Text();
  Tessera({"scale", "3"});
  AwaitSettled(3);
  EXPECT_EQ(Scrape(file().http_address).at("tessera_desired_workers"), 3);
  EXPECT_TRUE(AnySeriesHas("\"w2\""));
  Await("the camp's series", [&] { return AnySeriesHas(camp); });

  Tessera({"pin", "cell_0_0_0", "w3"});
  Tessera({"container", "remove", "camp"});
  Tessera({"scale", "2"});
  EXPECT_EQ(FindWorker(AwaitSettled(2), "w2"), nullptr);
  EXPECT_FALSE(AnySeriesHas("\"w2\""));
  Await("the camp's series to go", [&] { return !AnySeriesHas(camp); });
  EXPECT_EQ(LiveIds(), ids);
  EXPECT_THAT(up.Errors(), Not(HasSubstr("restarting a process")));
  EXPECT_FALSE(Ask({"scale", "auto"})["scaling"]["byHand"].Flag());
}

TEST_F(SteeringTest, AnOperatorsChoicesSurviveARestart) {
  Process& orchestrator = StartOrchestrator(1);
  StartWorker("w1");
  AwaitSettled(1);
  EXPECT_EQ(Tessera({"policy"}), "The policy is cost, as in the world file.\n");
  ExpectRefusal({"policy", "best"}, "curve");
  Tessera({"policy", "static"});
  Tessera({"scale", "5"});
  Tessera({"pin", "cell_0_0_0", "w1"});

  orchestrator.Kill();
  StartOrchestrator(1);
  StartWorker("w2", {"--capacity", "2.5"});
  EXPECT_EQ(WorkerIn(AwaitSettled(2), "w2").capacity(), 2.5);
  EXPECT_EQ(Ask({"policy"}), Json(R"({"policy":"static","filePolicy":"cost"})"));
  const Json state(Get(file().http_address, "/api/state", token()).body);
  EXPECT_EQ(state["scaling"]["desiredWorkers"].Number(), 5);
  EXPECT_THAT(Tessera({"status"}), HasSubstr("5 workers, set by hand"));
  ExpectRefusal({"move", "cell_0_0_0", "w2"}, "pinned to w1 by an operator");
  Tessera({"unpin", "cell_0_0_0"});
  Tessera({"move", "cell_0_0_0", "w2"});
}

TEST_F(SteeringTest, ADryRunMovesNothingAndEveryMoveIsExplained) {
  Set("planner.interval_seconds", "86400");
  Process& orchestrator = StartOrchestrator(1);
  StartWorker("w1");
  AwaitSettled(1);
  StartWorker("w2");
  AwaitSettled(2);
  const std::vector<Json> proposed = Ask({"rebalance", "--dry-run"})["moves"].Items();
  ASSERT_THAT(proposed, Not(IsEmpty()));
  EXPECT_EQ(proposed[0]["stage"].Text(), "proposed");
  EXPECT_EQ(WorkerIn(AwaitSettled(2), "w2").containers(), 0);

  const Json move = Ask({"rebalance"})["moves"].Items().at(0);
  AwaitSettled(2);
  const Json explanation = Ask({"explain", move["container"].Text()});
  EXPECT_EQ(explanation["worker"].Text(), "w2");
  EXPECT_THAT(explanation["whyHere"].Text(), HasSubstr(move["reason"].Text()));
  EXPECT_THAT(orchestrator.Errors(), HasSubstr(move["reason"].Text()));
  Tessera({"hold", "cell_0_0_0"});
  EXPECT_THAT(Tessera({"explain", "cell_0_0_0"}), HasSubstr("stays: it is held"));
  ExpectRefusal({"explain", "cell_0_0"}, "did you mean");
}

TEST_F(SteeringTest, ARecordingReplaysHoweverItEnds) {
  Up(2);
  const std::string counted = sandbox().folder() / "counted.jsonl";
  Process& interrupted = StartTessera({"plan", "record"});
  Process& outlived = StartTessera({"plan", "record"});
  EXPECT_EQ(Ask({"plan", "record", counted, "--steps", "2"})["steps"].Number(), 2);
  EXPECT_THAT(Lines(ReadFile(counted)), SizeIs(3));
  ExpectRefusal({"plan", "record", counted}, "exists");

  interrupted.AwaitOutput("workers");
  outlived.AwaitOutput("workers");
  interrupted.Signal(SIGINT);
  EXPECT_EQ(interrupted.AwaitExit(), 0);
  Tessera({"stop"});
  EXPECT_EQ(outlived.AwaitExit(), 0);
  for (const std::string& trace : {ReadFile(counted), interrupted.Output(), outlived.Output()}) {
    const Outcome replay =
        sandbox().Run({.program = Program("tessera"),
                       .arguments = {"plan", "replay", sandbox().WriteFile("trace.jsonl", trace)}});
    ASSERT_EQ(replay.code, 0) << replay.errors;
    EXPECT_THAT(Lines(replay.output), SizeIs(Lines(trace).size() - 1));
    EXPECT_THAT(Json(Lines(replay.output).front()).Items(), SizeIs(64));
  }
}

}  // namespace
}  // namespace tessera::e2e
