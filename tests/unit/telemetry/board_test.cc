// What the board keeps of posted documents, for how long, and how it shows them.

#include "orchestrator/telemetry/board.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>

#include "common/status.h"
#include "orchestrator/telemetry/geometry_json.h"
#include "tessera/v1/world.pb.h"

namespace tessera::telemetry {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

v1::WorldConfig Config() {
  v1::WorldConfig config;
  config.mutable_world()->set_tick_hz(60);
  config.mutable_cost()->set_link_bytes_per_second(12'500'000);
  config.mutable_cost()->set_capacity_saturation(0.9);
  return config;
}

class BoardTest : public ::testing::Test {
 protected:
  absl::Status TryPost(const std::string& worker, const std::string& members, Standing standing) {
    const auto owner_of = [this](std::string_view container) -> std::string_view {
      return owners_[std::string(container)];
    };
    const std::string text = R"({"worker":")" + worker + "\"," + members + "}";
    return board_.Accept(ParseDocument(text).value(), now_, owner_of, standing);
  }

  void Post(const std::string& worker, const std::string& members = R"("tick":1)") {
    ASSERT_TRUE(TryPost(worker, members, Standing::kRegistered).ok());
  }

  absl::Status PostUnregistered(int number, const std::string& members = R"("tick":1)") {
    return TryPost("guest" + std::to_string(number), members, Standing::kUnregistered);
  }

  std::map<std::string, std::string> Credits() const {
    std::map<std::string, std::string> credits;
    for (const CostRow& row : board_.CostRows(now_)) credits[row.row->id] = row.worker;
    return credits;
  }

  std::string Written(void (Board::*write)(JsonWriter&, Instant) const) const {
    JsonWriter json;
    (board_.*write)(json, now_);
    return json.Take();
  }

  std::string Holds() const { return Written(&Board::WriteHolds); }
  std::string Groups() const { return Written(&Board::WriteGroups); }

  std::string InterestOf(const std::string& worker) const {
    JsonWriter json;
    board_.WriteInterest(json, worker, now_);
    return json.Take();
  }

  Board board_{Config()};
  Instant now_{1h};
  std::map<std::string, std::string> owners_;
};

// The example in the format's specification.
constexpr const char* kExample = R"("index":2,"tick":90210,"detail":true,
 "interest":{"regions":6,"filterMs":0.04,"global":false,"entriesSent":150,"entriesTotal":180,
  "bytesSent":12020000,"bytesUnfiltered":15000000,"warning":"",
  "gateways":[{"id":"gw1","regions":6,"foci":2,"entities":0,"entriesSent":52000,
   "bytesSent":930000000}]},
 "origin":[1,0,0],"loadedCells":[[1,0,0],[2,0,0]],
 "holds":[{"id":"harbor","seconds":7.5}],
 "cohesion":[{"group":41,"members":2,"in":["harbor","market"]}],
 "portalLinks":[{"id":"a3c9","portal":"cellar-hatch","state":"Preparing",
  "wait":"FarWorkerHandshake","split":1,"in":["market","rt_77"]}],
 "containers":[
  {"id":"harbor","owned":1,"players":1,"bots":0,"serverDriven":1,"other":0,"ghosts":0,"scope":"",
   "cost":5,"tickMs":3,"bytesOut":500000,"gatewayBytes":20000},
  {"id":"market","owned":1,"players":0,"bots":1,"serverDriven":0,"other":0,"ghosts":0,"scope":"",
   "cost":2,"tickMs":1,"bytesOut":11500000,"gatewayBytes":0},
  {"id":"deck#562949953421319","owned":1,"players":0,"bots":0,"serverDriven":0,"other":0,
   "ghosts":0,"scope":"","enclosing":"harbor","cost":0,"tickMs":0,"bytesOut":0,"gatewayBytes":0},
  {"id":"cliffs","owned":0,"players":0,"bots":0,"serverDriven":0,"other":0,"ghosts":2,"scope":"",
   "cost":0,"tickMs":0,"bytesOut":0,"gatewayBytes":0}],
 "carried":[{"id":"deck#562949953421319","carrier":"562949953421319","enclosing":"harbor",
  "depth":1,"pinned":false,"frame":false,"contents":0,"center":[300,2,40],"size":[8,4,20],
  "rotation":[0,0,0,1],"position":[300,0,40],"velocity":[0,0,3.5]}],
 "entities":[["562949953421313","p",280.25,0,12.5,90,0,"Ines"],
  ["562949953421319","v",300,0,40,0,0],["562949953421314","b",520,0,-8.75,215,1,"bot3"]],
 "entitiesTruncated":false)";

TEST_F(BoardTest, TheWorkedExampleGivesItsCost) {
  Post("w2", kExample);
  EXPECT_EQ(board_.CostJson(now_),
            R"({"tickPeriodMs":16.667,"linkBytesPerSec":12500000,"capacitySaturation":0.9,)"
            R"("containers":[{"id":"harbor","scope":"","worker":"w2","cost":5,"tickMs":3,)"
            R"("tickShare":0.75,"bytesOut":500000,"gatewayBytes":20000,"ghosts":0,)"
            R"("dominant":"simulation","saturation":0.18,"atCapacity":false},)"
            R"({"id":"market","scope":"","worker":"w2","cost":2,"tickMs":1,"tickShare":0.25,)"
            R"("bytesOut":11500000,"gatewayBytes":0,"ghosts":0,"dominant":"replication",)"
            R"("saturation":0.92,"atCapacity":true},)"
            R"({"id":"deck#562949953421319","scope":"","worker":"w2","cost":0,"tickMs":0,)"
            R"("tickShare":0,"bytesOut":0,"gatewayBytes":0,"ghosts":0,"dominant":"simulation",)"
            R"("saturation":0,"atCapacity":false}]})");
}

TEST_F(BoardTest, TheWorkedExampleGivesItsState) {
  Post("w2", kExample);
  EXPECT_EQ(Holds(), R"([{"container":"harbor","seconds":7.5,"worker":"w2"}])");
  EXPECT_EQ(Groups(),
            R"([{"group":41,"members":2,"containers":["harbor","market"],"workers":["w2"],)"
            R"("split":false},{"group":0,"members":0,"label":"portal cellar-hatch a3c9",)"
            R"("detail":"Preparing, waiting: FarWorkerHandshake",)"
            R"("containers":["market","rt_77"],"workers":["w2"],"split":true}])");
  EXPECT_EQ(InterestOf("w2"),
            R"({"regions":6,"filterMs":0.04,"global":false,"entriesSent":150,"entriesTotal":180,)"
            R"("bytesSent":12020000,"bytesUnfiltered":15000000,"warning":"","gateways":1})");
  const WorkerSummary summary = board_.SummaryOf("w2", now_ + 2s).value_or(WorkerSummary{});
  EXPECT_EQ(summary.entities, 3);
  EXPECT_EQ(summary.tick_ms, 4);
  EXPECT_EQ(summary.age, 2s);
}

TEST(CostModelTest, TiesGoToTheEarlierComponentAndTheThresholdIsInclusive) {
  const CostModel cost = CostModel::From(Config());
  const Saturation tie = cost.SaturationOf({.bytes_out = 11'250'000, .gateway_bytes = 11'250'000});
  EXPECT_EQ(tie.dominant, "replication");
  EXPECT_TRUE(cost.AtCapacity(tie.share));
  EXPECT_EQ(cost.SaturationOf({.bytes_out = 1, .gateway_bytes = 2}).dominant, "gateway");
  EXPECT_FALSE(CostModel{}.AtCapacity(5));
  EXPECT_EQ(CostModel{}.SaturationOf({.tick_ms = 1, .bytes_out = 1}).share, 0);
}

TEST(CostModelTest, AReportedCostReplacesTheCountFormula) {
  const CostModel cost{.player = 4, .bot = 2, .server_driven = 1, .other = 0.5};
  EXPECT_EQ(cost.ContentCostOf({.players = 1, .bots = 1, .server_driven = 1, .other = 1}), 7.5);
  EXPECT_EQ(cost.ContentCostOf({.players = 1, .cost = 0}), 0);
}

TEST_F(BoardTest, ADocumentLivesForExactlyFifteenSeconds) {
  Post("w2", kExample);
  now_ += 15s;
  board_.Expire(now_);
  EXPECT_EQ(Credits().size(), 3);
  now_ += 1ns;
  EXPECT_THAT(Credits(), IsEmpty());
  EXPECT_EQ(Groups(), "[]");
  EXPECT_EQ(InterestOf("w2"), InterestOf("unknown"));
  EXPECT_THAT(board_.Summaries(now_), IsEmpty());
  EXPECT_THAT(board_.MapJson(now_, WallTime{}, 1), HasSubstr(R"("workers":[])"));
}

TEST_F(BoardTest, ANewDocumentClearsWhatItLeavesOut) {
  Post("w2", kExample);
  Post("w2");
  EXPECT_THAT(Credits(), IsEmpty());
  EXPECT_EQ(Holds(), "[]");
  EXPECT_EQ(Groups(), "[]");
  EXPECT_EQ(InterestOf("w2"), InterestOf("unknown"));
}

TEST_F(BoardTest, ForgettingAWorkerLeavesNothingOfIt) {
  Post("w2", kExample);
  board_.Forget("w2");
  EXPECT_THAT(Credits(), IsEmpty());
  EXPECT_EQ(Holds(), "[]");
  EXPECT_THAT(board_.Summaries(now_), IsEmpty());
}

TEST_F(BoardTest, TheMapEmbedsDocumentsUnchangedAndOpensTheDetailWindow) {
  Post("b", R"( "note" : "\u00e9" )");
  now_ += 1500ms;
  Post("a");
  EXPECT_FALSE(board_.DetailWanted(now_));
  EXPECT_EQ(board_.MapJson(now_, FromUnixMs(86'400'250), 3),
            R"({"serverTimeUtc":"1970-01-02T00:00:00.2500000Z","geometryVersion":3,"workers":[)"
            R"({"id":"a","ageSeconds":0,"doc":{"worker":"a","tick":1}},)"
            R"({"id":"b","ageSeconds":1.5,"doc":{"worker":"b", "note" : "\u00e9" }}]})");
  EXPECT_TRUE(board_.DetailWanted(now_ + 5s));
  EXPECT_FALSE(board_.DetailWanted(now_ + 5s + 1ns));
}

TEST_F(BoardTest, RowsAboutAnotherWorkersLeaseAreIgnored) {
  owners_["a"] = "w1";
  Post("w1", R"("containers":[{"id":"a"}])");
  Post("w2", R"("containers":[{"id":"a","tickMs":9},{"id":"b","tickMs":1}])");
  EXPECT_THAT(Credits(), ElementsAre(Pair("a", "w1"), Pair("b", "w2")));
  EXPECT_THAT(board_.CostJson(now_), HasSubstr(R"("tickMs":1,"tickShare":1,)"));
}

TEST_F(BoardTest, TheLatestPostersRowOutlivesTheOneItReplaced) {
  Post("w1", R"("containers":[{"id":"a"}])");
  Post("w2", R"("containers":[{"id":"a"}])");
  board_.Forget("w1");
  EXPECT_THAT(Credits(), ElementsAre(Pair("a", "w2")));
}

TEST_F(BoardTest, OfTwoRowsWithOneIdTheLastCounts) {
  Post("w1", R"("containers":[{"id":"a","tickMs":9},{"id":"a","tickMs":2}])");
  EXPECT_THAT(board_.CostJson(now_), HasSubstr(R"("tickMs":2,"tickShare":1,)"));
}

TEST_F(BoardTest, TheLatestDeadlineWinsAndTheOtherHoldIsKept) {
  Post("w1", R"("holds":[{"id":"a","seconds":60}])");
  Post("w2", R"("holds":[{"id":"a","seconds":90},{"id":"a","seconds":5},{"id":"a","seconds":0}])");
  EXPECT_EQ(Holds(), R"([{"container":"a","seconds":60,"worker":"w1"}])");
  EXPECT_EQ(board_.HoldsOn("a", now_).size(), 2);
  Post("w1");
  EXPECT_EQ(Holds(), R"([{"container":"a","seconds":5,"worker":"w2"}])");
}

TEST_F(BoardTest, AWorkersHoldIsCappedAndOutlastsItsDocument) {
  Post("w1", R"("holds":[{"id":"a","seconds":1e300}])");
  now_ += 119s;
  board_.Expire(now_);
  EXPECT_EQ(Holds(), R"([{"container":"a","seconds":1,"worker":"w1"}])");
  now_ += 1s;
  EXPECT_EQ(Holds(), "[]");
}

TEST_F(BoardTest, OnlyAnOperatorChangesAnOperatorsHold) {
  board_.SetOperatorHold("a", now_ + 1h);
  Post("operator", R"("holds":[{"id":"a","seconds":1}])");
  board_.Forget("");
  EXPECT_EQ(Holds(), R"([{"container":"a","seconds":3600,"worker":""}])");
  board_.ClearOperatorHold("a");
  EXPECT_EQ(Holds(), R"([{"container":"a","seconds":1,"worker":"operator"}])");
}

TEST_F(BoardTest, GroupsMergeAcrossWorkersAndLinksDoNot) {
  const std::string link =
      R"("portalLinks":[{"id":"f","portal":"p","state":"Open","wait":"None"}])";
  Post("w1", R"("cohesion":[{"group":9,"members":1,"in":["a","a","b"]}],)" + link);
  Post("w2", R"("cohesion":[{"group":9,"members":2,"in":["b","c"]},{"group":3}],)" + link);
  const std::vector<CohesionEntry> entries = board_.Cohesion(now_);
  ASSERT_EQ(entries.size(), 4);
  EXPECT_EQ(entries[0].group, 3);
  EXPECT_EQ(entries[1].members, 3);
  EXPECT_THAT(entries[1].containers, ElementsAre("a", "b", "c"));
  EXPECT_TRUE(entries[1].split);
  EXPECT_EQ(entries[2].detail, "Open");
  EXPECT_THAT(entries[3].workers, ElementsAre("w2"));
}

TEST_F(BoardTest, UnregisteredPostersAreBoundedAndCannotLockWorkersOut) {
  const int limit = kMaxUnregisteredPosters;
  for (int number = 0; number < limit; ++number) {
    ASSERT_TRUE(PostUnregistered(number, R"("holds":[{"id":"a","seconds":30}])").ok());
  }
  const absl::Status refusal = PostUnregistered(limit);
  EXPECT_EQ(refusal.code(), absl::StatusCode::kResourceExhausted);
  EXPECT_THAT(MessageOf(refusal), HasSubstr("256 unregistered posters"));
  EXPECT_EQ(board_.Summaries(now_).size(), limit);
  EXPECT_TRUE(PostUnregistered(0, R"("holds":[{"id":"a","seconds":30}])").ok());
  Post("w1");

  now_ += 20s;
  EXPECT_FALSE(PostUnregistered(limit).ok()) << "their holds still take room";
  now_ += 10s;
  EXPECT_TRUE(PostUnregistered(limit).ok());
}

TEST_F(BoardTest, UnregisteredBytesAreBoundedAndARefusalChangesNothing) {
  const std::string large = R"("pad":")" + std::string(4'000'000, 'a') + "\"";
  ASSERT_TRUE(PostUnregistered(0, R"("containers":[{"id":"a"}])").ok());
  for (int number = 1; number <= 16; ++number) ASSERT_TRUE(PostUnregistered(number, large).ok());
  EXPECT_THAT(MessageOf(PostUnregistered(0, large)), HasSubstr("128 MiB"));
  EXPECT_THAT(Credits(), ElementsAre(Pair("a", "guest0")));
  EXPECT_TRUE(PostUnregistered(1, large).ok()) << "a replaced document makes room";
  Post("w1", large);
}

void SetAll(v1::Vector& vector, double value) {
  vector.set_x(value);
  vector.set_y(value);
  vector.set_z(value);
}

TEST(GeometryJsonTest, ShowsCellsOnlyInAWorldWithAGrid) {
  v1::GeometrySpec spec;
  spec.set_ghost_band_margin(4);
  spec.set_handover_hysteresis(0.35);
  v1::BoxSpec& box = *spec.add_boxes();
  box.set_id("inn");
  SetAll(*box.mutable_center(), 5);
  SetAll(*box.mutable_size(), 2);
  EXPECT_EQ(GeometryJson(Geometry::Create(spec).value(), "vale"),
            R"({"partitioned":false,"ghostBandMargin":4,"handoverHysteresis":0.35,"containers":[)"
            R"({"id":"inn","index":0,"center":[5,5,5],"size":[2,2,2],"rotation":[0,0,0,1],)"
            R"("parent":"","neighbors":[]}]})");

  v1::GridSpec& grid = *spec.mutable_grid();
  SetAll(*grid.mutable_cell_size(), 10);
  grid.set_cells_x(1);
  grid.set_cells_y(1);
  grid.set_cells_z(1);
  const Geometry geometry = Geometry::Create(spec).value();
  const std::string cell = "\"" + geometry.IdOf(ContainerKey{0}) + "\"";
  const std::string json = GeometryJson(geometry, "vale");
  EXPECT_THAT(json, HasSubstr(R"({"partitioned":true,"world":{"name":"vale","cellSize":[10,10,10],)"
                              R"("cells":[{"coord":[0,0,0],"scene":""}]})"));
  EXPECT_THAT(json, HasSubstr(R"("id":"inn","index":1,"cell":[0,0,0],"isCell":false)"));
  EXPECT_THAT(json, HasSubstr(R"("parent":)" + cell + R"(,"neighbors":[)" + cell + "]"));
}

}  // namespace
}  // namespace tessera::telemetry
