// Reading, recording and replaying traces.

#include "orchestrator/planner/trace.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "common/status.h"
#include "orchestrator/planner/replay.h"
#include "tessera/v1/world.pb.h"
#include "tests/unit/planner/test_mesh.h"

namespace tessera::planner {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kHeader = R"({"containers":[{"id":"a","center":[0,0,0],"size":[1,0,1]},)"
                                R"({"id":"b","center":[1,0,0],"size":[1,0,1]}],"links":[[0,1]]})";

TEST(TraceTest, ABadHeaderIsRefusedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[]", "expected a JSON object"},
      {"{", "not valid JSON at byte 1"},
      {std::string(100'000, '['), "not valid JSON"},
      {R"({"containers":[]})", "containers: expected an array of 1 to"},
      {R"({"containers":[7]})", "containers[0].id: expected a string"},
      {R"({"containers":[{"id":"a","center":[0,0]}]})", "containers[0].center: expected three"},
      {R"({"containers":[{"id":"a","center":[0,0,0],"size":[1,-1,1]}]})", "containers[0].size"},
      {R"({"containers":[{"id":"a","center":[0,0,0],"size":[1,1,1]}],"links":[[0,1]]})",
       "links[0]: expected two container numbers from 0 to 0"},
  };
  for (const auto& [line, error] : cases)
    EXPECT_THAT(MessageOf(ParseTraceHeader(line).status()), HasSubstr(error));
}

TEST(TraceTest, ABadStepIsRefusedWithItsCause) {
  const TraceHeader header = ParseTraceHeader(kHeader).value();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"workers":0})", "workers: expected a whole number from 1"},
      {R"({"workers":1.5})", "workers: expected a whole number from 1"},
      {R"({"workers":2,"load":[1]})", "2 numbers, one for each container, not 1"},
      {R"({"workers":2,"load":[1,-1]})", "load[1]: expected a number from 0"},
      {R"({"workers":2,"load":["1",1]})", "load[0]: expected a number from 0"},
      {R"({"workers":2,"load":[1,1],"traffic":[1e300]})", "traffic[0]: expected a number from 0"},
  };
  for (const auto& [line, error] : cases)
    EXPECT_THAT(MessageOf(ParseTraceStep(line, header).status()), HasSubstr(error));
}

TEST(TraceTest, NumbersMayHaveExponentsAndUnknownKeysAreSkipped) {
  const TraceStep step =
      ParseTraceStep(R"({"note":[{}],"workers":2e0,"load":[2.5e1,5E-1],"traffic":[0]})",
                     ParseTraceHeader(kHeader).value())
          .value();
  EXPECT_THAT(step.load, ElementsAre(25, 0.5));
}

TEST(TraceTest, AByteOrderMarkAndACarriageReturnAreSkipped) {
  EXPECT_EQ(MessageOf(ParseTraceHeader("\xEF\xBB\xBF" + std::string(kHeader) + "\r").status()), "");
}

TEST(TraceTest, ARecordingReadsBackWithTheMeshsLoadsAndTraffic) {
  TestMesh mesh(2, 2);
  mesh.Place();
  mesh.tick_ms = {10, 0, 5, 0};
  mesh.traffic = {{{0, 1}, 2}, {{1, 0}, 3}};
  mesh.Report();
  TraceRecorder recorder(mesh.fleet, mesh.geometry);
  Sampler sampler(telemetry::CostModel::From(TestConfig()), mesh.geometry);
  const TraceHeader header = ParseTraceHeader(ToLine(recorder.header())).value();
  EXPECT_EQ(header.containers.at(3).id, mesh.IdOf(3));
  EXPECT_EQ(header.links.at(0), std::pair(0U, 1U));
  for (const char* documents : {"new", "seen before"}) {
    SCOPED_TRACE(documents);
    const Sample& sample = sampler.Take(mesh.fleet, mesh.board, mesh.now);
    const TraceStep step =
        ParseTraceStep(ToLine(recorder.Record(mesh.fleet, sample)), header).value();
    EXPECT_EQ(step.workers, 2);
    EXPECT_THAT(step.load, ElementsAre(0.5, 0, 0.25, 0));
    EXPECT_THAT(step.traffic, ElementsAre(5, 0, 0, 0, 0, 0));
  }
}

TEST(ReplayTest, APlanIsScoredOnTheStepAfterTheOneThatItSaw) {
  const TraceHeader header = ParseTraceHeader(kHeader).value();
  Score score(header);
  score.Add({2, {1, 1}, {9}}, {0, 1});
  score.Add({2, {3, 1}, {4}}, {0, 0});
  EXPECT_EQ(score.peak(), 1.5);
  EXPECT_EQ(score.cut(), 1);
  EXPECT_EQ(score.moved(), 0.25);
}

TEST(ReplayTest, OddTracesGiveEveryContainerAWorker) {
  // Three containers in one place, of no size, and with a link from one to itself.
  const TraceHeader header{.containers = {{"a"}, {"a"}, {""}}, .links = {{0, 0}, {0, 1}, {1, 0}}};
  for (const char* policy : {"cost", "pack", "curve", "static"}) {
    v1::WorldConfig config = TestConfig();
    config.mutable_planner()->set_policy(policy);
    config.mutable_planner()->set_interval_seconds(2);
    const absl::StatusOr<std::unique_ptr<Replay>> replay = Replay::Create(header, config);
    ASSERT_EQ(MessageOf(replay.status()), "");
    for (const float load : {0.0F, 1e-30F, 1.0F, 1e18F, 0.0F}) {
      for (const std::uint32_t workers : {1, 50, 50, 2, 2}) {
        const TraceStep step{workers, {load, 0, load / 2}, {load, load, 0}};
        EXPECT_LT(std::ranges::max((*replay)->Step(step)), workers) << policy << " at " << load;
      }
    }
  }
}

TEST(ReplayTest, EveryPolicyFollowsTheFleetAndKeepsToTheBudget) {
  const TestMesh mesh(8, 0);
  const TraceHeader header = TraceRecorder(mesh.fleet, mesh.geometry).header();
  for (const char* policy : {"cost", "pack", "curve", "static"}) {
    SCOPED_TRACE(policy);
    v1::WorldConfig config = TestConfig();
    config.mutable_planner()->set_policy(policy);
    config.mutable_planner()->set_interval_seconds(2);
    const std::unique_ptr<Replay> replay = Replay::Create(header, config, /*capacity=*/1).value();
    TraceStep step{1, std::vector<float>(64, 0.02F), std::vector<float>(header.links.size(), 1)};
    std::vector<Slot> owners = replay->Step(step);
    for (const std::uint32_t workers : {4, 4, 4, 4, 2, 2, 3, 3}) {
      step.workers = workers;
      const std::vector<Slot> before = std::exchange(owners, replay->Step(step));
      std::size_t moves = 0;
      for (Index index = 0; index < owners.size(); ++index) {
        if (before[index] < workers && before[index] != owners[index]) ++moves;
      }
      EXPECT_LE(moves, kMaxMoves);
      EXPECT_LT(std::ranges::max(owners), workers);
    }
    EXPECT_EQ(std::ranges::max(owners) == 0, std::string(policy) == "static");
  }
}

}  // namespace
}  // namespace tessera::planner
