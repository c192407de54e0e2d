// The map's numbers, columns and names, from the core's state and workers' documents.

#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/geometry/display_name.h"
#include "orchestrator/api/container_names.h"
#include "orchestrator/map/frame.h"
#include "tests/unit/leases/core_test.h"

namespace tessera::orchestrator {
namespace {

template <typename Number>
std::vector<Number> Unpack(const std::string& column) {
  std::vector<Number> numbers(column.size() / sizeof(Number));
  if (!numbers.empty()) std::memcpy(numbers.data(), column.data(), column.size());
  return numbers;
}

// Its numbers are: 0 the arena, 1 and 2 two cells, of `a` and of `b`, and 3 and 4 a cellar's boxes.
class MapTest : public CoreTest {
 protected:
  MapTest() {
    EXPECT_TRUE(Add("arena").ok());
    Activate(OwnerOf(Key("arena")), Key("arena"));
    Visit(Key("cell_-3_0_7"));
    Want(b_, Key("cell_-2_0_7"));
    Visit(Key("cellar/42/vault"));
    Visit(KeyOf(ContainerType::kHome, 99));
  }

  v1::MapFrame Draw(bool with_entities = false) {
    const MapSnapshot snapshot = TakeMapSnapshot(*core_, now_);
    const MapNumbering numbering(snapshot.geometry, snapshot.live);
    layout_ = numbering.Layout();
    return DrawFrame(snapshot, numbering, with_entities);
  }

  // WEST, EAST and HALL stand for the ids of the two cells and of the cellar's first box.
  void PostFromA(const std::string& keys) {
    const auto id = [&](const char* name) { return geometry().IdOf(Key(name)); };
    Post(a_, absl::StrReplaceAll(keys, {{"WEST", id("cell_-3_0_7")},
                                        {"EAST", id("cell_-2_0_7")},
                                        {"HALL", id("cellar/42/hall")}}));
  }

  ContainerKey SplitArena() {
    store::command::Split split{.container = Key("arena")};
    split.cuts.push_back({0, 0, 1.0, WorkerId{b_.id}});
    Commit({split});
    return geometry().PiecesOf(Key("arena")).at(1);
  }

  v1::MapLayout layout_;
};

TEST_F(MapTest, NumbersWhatIsInUseAndGivesItsOwnersAndFlags) {
  Hold("cellar/42/vault");
  ASSERT_TRUE(MoveToB("cell_-3_0_7").ok());
  const v1::MapFrame frame = Draw();
  EXPECT_EQ(layout_.runtime().at(0).id(), "arena");
  EXPECT_EQ(Unpack<std::int32_t>(layout_.cells()), std::vector({-3, 0, 7, -2, 0, 7}));
  ASSERT_EQ(layout_.instances_size(), 1);
  EXPECT_EQ(layout_.instances(0).number(), 42);
  EXPECT_THAT(Unpack<std::uint16_t>(frame.owners()),
              testing::ElementsAre(testing::Gt(0), 1, 2, 1, 1));
  EXPECT_THAT(Unpack<std::uint8_t>(frame.flags()), testing::ElementsAre(0, 4, 1, 0, 0));
  EXPECT_EQ(frame.holds().at(0).container(), 4);
  EXPECT_EQ(frame.moves().at(0).to(), "b");
  EXPECT_FALSE(frame.has_entities());

  Crash(b_);
  EXPECT_EQ(Draw().flags()[2] & 2, 2);
}

TEST_F(MapTest, APartIsNumberedLastAndSharesItsWholesHold) {
  const std::string name = DisplayNameOf(geometry(), SplitArena());
  EXPECT_EQ(name, "arena~1");
  Hold(name);
  const v1::MapFrame frame = Draw();
  EXPECT_EQ(layout_.runtime(0).size().x(), 10);
  EXPECT_EQ(layout_.remainders().at(0).box().size().x(), 6);
  EXPECT_EQ(layout_.parts().at(0).box().size().x(), 4);
  EXPECT_EQ(layout_.parts(0).box().id(), name);
  ASSERT_EQ(frame.holds_size(), 2);
  EXPECT_EQ(frame.holds(1).container(), 5);
  EXPECT_EQ(frame.flags()[0], 32);
}

TEST_F(MapTest, DrawsCostsSeamsGroupsAndWhatIsCarried) {
  PostFromA(R"("cohesion":[{"group":4,"members":2,"in":["WEST","HALL"]},{"group":5,"in":["WEST"]}],
    "portalLinks":[{"id":"10","portal":"hatch","state":"Open","wait":"None","in":["WEST","HALL"]}],
    "containers":[{"id":"WEST","players":1,"other":2,"tickMs":1,"bytesOut":6250000},
                  {"id":"deck#9","enclosing":"WEST"},
                  {"id":"cabin#9","enclosing":"deck#9","players":4}],
    "seams":[{"from":"WEST","to":"EAST","perSecond":3},{"from":"WEST","to":"HALL","perSecond":5}],
    "carried":[{"id":"deck#9","enclosing":"WEST","center":[1,2,3],"velocity":[0,0,4]}])");
  Pass(500ms);
  const v1::MapFrame frame = Draw();
  EXPECT_EQ(Unpack<std::uint32_t>(frame.costs().containers()), std::vector({1U}));
  EXPECT_EQ(Unpack<std::uint32_t>(frame.costs().entities()), std::vector({7U}));
  EXPECT_EQ(Unpack<std::uint32_t>(frame.costs().players()), std::vector({5U}));
  EXPECT_EQ(Unpack<float>(frame.costs().saturation()), std::vector({0.5F}));
  EXPECT_EQ(frame.costs().dominant(), "\1");
  EXPECT_EQ(Unpack<std::uint32_t>(frame.seams().to()), std::vector({2U}));
  ASSERT_EQ(frame.groups_size(), 1);
  EXPECT_THAT(frame.groups(0).containers(), testing::ElementsAre(1, 3));
  EXPECT_EQ(frame.portals().at(0).holder(), 16);
  EXPECT_EQ(frame.carried().at(0).container(), 1);
  EXPECT_EQ(frame.carried(0).velocity().z(), 4);
  EXPECT_EQ(frame.carried(0).age_seconds(), 0.5);
}

TEST_F(MapTest, EntitiesFindTheirLeasedContainersBySlot) {
  PostFromA(R"("containers":[{"id":"EAST","owned":0},{"id":"HALL"},{"id":"d","enclosing":"WEST"}],
    "entities":[["18446744073709551615","n",1.5,2,3,-90,1],["8","p",4,5,6,360,2,"<b>\u00e9"]])");
  EXPECT_TRUE(Draw(/*with_entities=*/true).entities().pending());
  Post(b_, R"("entities":[],"entitiesTruncated":true)");
  const v1::MapEntities entities = Draw(/*with_entities=*/true).entities();
  EXPECT_EQ(Unpack<std::uint64_t>(entities.ids()), std::vector({~0UL, 8UL}));
  EXPECT_EQ(Unpack<double>(entities.positions()), std::vector({1.5, 2.0, 3.0, 4.0, 5.0, 6.0}));
  EXPECT_THAT(Unpack<std::uint16_t>(entities.yaws()), testing::ElementsAre(270, 0));
  EXPECT_EQ(entities.kinds(), "np");
  EXPECT_EQ(Unpack<std::uint32_t>(entities.containers()), std::vector({3U, 1U}));
  EXPECT_EQ(entities.names().at(1), "<b>é");
  EXPECT_TRUE(entities.truncated());
  EXPECT_FALSE(entities.pending());
}

TEST_F(MapTest, NonsenseInADocumentIsLeftOut) {
  PostFromA(R"("containers":[{"id":"x","enclosing":"y"},{"id":"y","enclosing":"x"},{"id":"no"},
                             {"id":"WEST"}],
    "seams":[{"from":"no","to":"EAST","perSecond":1}], "carried":[{"id":"x","enclosing":"y"},{}],
    "holds":[{"id":"no","seconds":9}], "portalLinks":[{"id":"zz","in":["no"]},{"id":"1"}],
    "entities":[["1","n",0,0,0,0,0],["x","n",0,0,0,0,3],["2","",0,0,0,0,3],
                ["3","n",1e300,null,0,1e300,1e300],["4","n",0,0,0,-1e300,3.5]])");
  const v1::MapFrame frame = Draw(/*with_entities=*/true);
  EXPECT_EQ(Unpack<std::uint32_t>(frame.costs().containers()), std::vector({1U}));
  EXPECT_EQ(frame.carried_size() + frame.holds_size() + frame.portals_size(), 0);
  EXPECT_EQ(frame.seams().to(), "");
  EXPECT_EQ(Unpack<std::uint64_t>(frame.entities().ids()), std::vector({4UL}));
}

TEST_F(MapTest, EveryIdInTheStateGetsANameThatFindsItAgain) {
  SplitArena();
  v1::GetStateResponse state = State();
  AddContainerNames([&] { return absl::StatusOr<Geometry>(geometry()); }, state);
  std::vector<std::string> names;
  for (const v1::LeaseState& lease : state.leases()) {
    names.push_back(state.names().at(lease.container()));
    EXPECT_EQ(FindByDisplayName(geometry(), names.back()), Key(lease.container()));
  }
  EXPECT_THAT(names, testing::ElementsAre("arena", "cell_-3_0_7", "cell_-2_0_7", "cellar/42/hall",
                                          "cellar/42/vault", "arena~1"));
  EXPECT_EQ(FindByDisplayName(geometry(), "hall~1"), std::nullopt);
}

}  // namespace
}  // namespace tessera::orchestrator
