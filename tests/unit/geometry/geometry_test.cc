// The rules of the geometry, each on a small world.
#include "common/geometry/geometry.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/config/world_file.h"
#include "common/status.h"
#include "common/vectors.h"

namespace tessera {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr const char* kGrid = "[grid]\ncell_size = [10, 10, 10]\ncells = [3, 1, 2]\n";

std::string BoxText(const std::string& id, const Vec3& center, const Vec3& size, double yaw = 0) {
  return absl::StrFormat(
      "[[container]]\nid = '%s'\ncenter = [%f, %f, %f]\nsize = [%f, %f, %f]\nyaw = %f\n", id,
      center.x, center.y, center.z, size.x, size.y, size.z, yaw);
}

// A geometry that is asked and answers by id.
class World {
 public:
  explicit World(const std::string& text)
      : geometry_(Geometry::Create(ParseWorldFile(text, "world.toml").value().world().geometry())
                      .value()) {}

  const Geometry& geometry() const { return geometry_; }
  ContainerKey IndexOf(const std::string& id) const { return geometry_.Find(id).value(); }
  std::string HomeOf(const Vec3& position) const {
    return geometry_.IdOf(geometry_.HomeOf(position));
  }
  std::string Rehome(const std::string& id, const Vec3& position) const {
    return geometry_.IdOf(geometry_.Rehome(IndexOf(id), position));
  }
  std::string ParentOf(const std::string& id) const {
    const std::optional<ContainerKey> parent = geometry_.ParentOf(IndexOf(id));
    return parent ? geometry_.IdOf(*parent) : "";
  }
  std::vector<std::string> NeighboursOf(const std::string& id) const {
    std::vector<std::string> ids;
    for (const ContainerKey neighbour : geometry_.NeighboursOf(IndexOf(id))) {
      ids.push_back(geometry_.IdOf(neighbour));
    }
    return ids;
  }

 private:
  Geometry geometry_;
};

TEST(GeometryTest, CellsComeFirstWithXRunningFastest) {
  const World world(kGrid + BoxText("inn", {15, 5, 15}, {2, 2, 2}));
  const Geometry& geometry = world.geometry();
  ASSERT_EQ(geometry.size(), 7);
  EXPECT_EQ(geometry.IdOf(ContainerKey{1}), "cell_1_0_0");
  EXPECT_EQ(geometry.IdOf(ContainerKey{5}), "cell_2_0_1");
  EXPECT_EQ(geometry.IdOf(ContainerKey{6}), "inn");
  EXPECT_EQ(geometry.BoxOf(ContainerKey{5}).center, (Vec3{25, 5, 15}));
  EXPECT_TRUE(geometry.IsCell(ContainerKey{5}));
  EXPECT_FALSE(geometry.IsCell(ContainerKey{6}));
}

TEST(GeometryTest, FindsOnlyTheExactIdOfACellThatExists) {
  const World world(kGrid);
  EXPECT_EQ(world.geometry().Find("cell_2_0_1"), ContainerKey{5});
  for (const char* id : {"", "cell_", "cell_3_0_0", "cell_-1_0_0", "cell_01_0_0", "cell_0_0",
                         "cell_0_0_0_0", "cell_99999999999_0_0"}) {
    EXPECT_EQ(world.geometry().Find(id), std::nullopt) << id;
  }
}

TEST(GeometryTest, ABoxBelongsToTheCellOfItsCentre) {
  const World world(kGrid + BoxText("inn", {19, 5, 15}, {8, 2, 2}) +
                    BoxText("moon", {15, 500, 15}, {2, 2, 2}));
  EXPECT_EQ(world.geometry().CellOf(world.IndexOf("inn")), (Cell{1, 0, 1}));
  EXPECT_EQ(world.geometry().CellOf(world.IndexOf("cell_2_0_1")), (Cell{2, 0, 1}));
  EXPECT_EQ(world.geometry().CellOf(world.IndexOf("moon")), std::nullopt);
}

TEST(GeometryTest, TheParentIsTheSmallestEnclosingContainer) {
  const World world(
      kGrid + BoxText("inn", {5, 3, 5}, {6, 6, 6}) + BoxText("cellar", {5, 1, 5}, {2, 2, 2}, 30) +
      BoxText("bridge", {10, 5, 15}, {4, 1, 1}) + BoxText("realm", {0, 0, 0}, {99, 99, 99}));
  EXPECT_EQ(world.ParentOf("cellar"), "inn");
  EXPECT_EQ(world.ParentOf("inn"), "cell_0_0_0");
  EXPECT_EQ(world.ParentOf("bridge"), "realm");
  EXPECT_EQ(world.ParentOf("cell_0_0_0"), "realm");
  EXPECT_EQ(world.ParentOf("realm"), "");
}

TEST(GeometryTest, IdenticalContainersFormAChainWhoseFirstBoxIsHome) {
  const World world(kGrid + BoxText("a", {5, 5, 5}, {10, 10, 10}) +
                    BoxText("b", {5, 5, 5}, {10, 10, 10}));
  EXPECT_EQ(world.HomeOf({5, 5, 5}), "a");
  EXPECT_EQ(world.ParentOf("a"), "b");
  EXPECT_EQ(world.ParentOf("b"), "cell_0_0_0");
  EXPECT_EQ(world.ParentOf("cell_0_0_0"), "");
}

TEST(GeometryTest, CellsThatShareOnlyAnEdgeAreNeighbours) {
  EXPECT_THAT(World(kGrid).NeighboursOf("cell_0_0_0"),
              ElementsAre("cell_1_0_0", "cell_0_0_1", "cell_1_0_1"));
}

TEST(GeometryTest, RoundingDoesNotPartNeighboursButAGapDoes) {
  const World world(BoxText("a", {0.1, 0, 0}, {0.2, 1, 1}) +
                    BoxText("b", {0.55, 0, 0}, {0.7, 1, 1}) +
                    BoxText("c", {1.402, 0, 0}, {1, 1, 1}));
  EXPECT_THAT(world.NeighboursOf("b"), ElementsAre("a"));
}

TEST(GeometryTest, ARotatedBoxIsNotItsBounds) {
  const World world(BoxText("wall", {0, 0, 0}, {20, 2, 1}, 45) +
                    BoxText("beside", {5, 0, 5}, {1, 1, 1}) + BoxText("on", {5, 0, -5}, {1, 1, 1}));
  EXPECT_THAT(world.NeighboursOf("wall"), ElementsAre("on"));
  EXPECT_THAT(world.NeighboursOf("beside"), IsEmpty());
  EXPECT_EQ(world.HomeOf({4, 0, 4}), "beside");
}

TEST(GeometryTest, EveryPositionHasAHome) {
  const World world(kGrid + BoxText("isle", {100, 5, 5}, {4, 4, 4}));
  EXPECT_EQ(world.HomeOf({10, 0, 0}), "cell_1_0_0");
  EXPECT_EQ(world.HomeOf({30, 10, 20}), "cell_2_0_1");
  EXPECT_EQ(world.HomeOf({63, 5, 5}), "cell_2_0_0");
  EXPECT_EQ(world.HomeOf({65, 5, 5}), "isle");
  EXPECT_EQ(world.HomeOf({1e308, 5, 5}), "isle");
  EXPECT_EQ(world.HomeOf({-kInfinity, kNan, 15}), "cell_0_0_1");
}

TEST(GeometryTest, AnEntityLeavesOnlyPastTheHysteresis) {
  const World world(kGrid);
  EXPECT_EQ(world.Rehome("cell_0_0_0", {10.34, 5, 5}), "cell_0_0_0");
  EXPECT_EQ(world.Rehome("cell_0_0_0", {10.36, 5, 5}), "cell_1_0_0");
  EXPECT_EQ(world.Rehome("cell_1_0_0", {9.66, 5, 5}), "cell_1_0_0");
  EXPECT_EQ(world.Rehome("cell_1_0_0", {9.64, 5, 5}), "cell_0_0_0");
}

TEST(GeometryTest, AnEntityEntersASmallerBoxAtItsSurface) {
  const World world(kGrid + BoxText("inn", {5, 5, 5}, {2, 2, 2}));
  EXPECT_EQ(world.Rehome("cell_0_0_0", {6.01, 5, 5}), "cell_0_0_0");
  EXPECT_EQ(world.Rehome("cell_0_0_0", {6, 5, 5}), "inn");
  EXPECT_EQ(world.Rehome("inn", {6.34, 5, 5}), "inn");
  EXPECT_EQ(world.Rehome("inn", {6.36, 5, 5}), "cell_0_0_0");
}

TEST(GeometryTest, OutsideEveryBoxTheHysteresisStillHolds) {
  const World world(BoxText("small", {0, 0, 0}, {2, 2, 2}) + BoxText("big", {23, 0, 0}, {4, 4, 4}));
  EXPECT_EQ(world.Rehome("big", {10.9, 0, 0}), "big");
  EXPECT_EQ(world.Rehome("big", {10.8, 0, 0}), "small");
  EXPECT_EQ(world.Rehome("small", {11.1, 0, 0}), "small");
  EXPECT_EQ(world.Rehome("small", {11.2, 0, 0}), "big");
}

TEST(GeometryTest, APositionThatIsNotFiniteStays) {
  const World world(kGrid + BoxText("inn", {5, 5, 5}, {2, 2, 2}));
  const std::vector<Vec3> positions = {{kNan, 5, 5}, {kInfinity, 5, 5}, {25, 5, 5}, {25, kNan, 5}};
  std::vector<Leaver> leavers;
  world.geometry().FindLeavers(world.IndexOf("cell_0_0_0"), positions, leavers);
  ASSERT_EQ(leavers.size(), 1);
  EXPECT_EQ(leavers[0].row, 2);
  EXPECT_EQ(leavers[0].destination, world.IndexOf("cell_2_0_0"));
}

TEST(GeometryTest, FindsLeaversIntoEachOfManyNestedBoxes) {
  for (const int count : {40, 200}) {
    std::string text = kGrid;
    std::vector<Vec3> positions;
    for (int box = 0; box < count; ++box) {
      const Vec3 center{0.04 * (box + 1), 5, 0.5 * (box % 19 + 1)};
      text += BoxText(std::to_string(box), center, {0.1, 0.1, 0.1});
      positions.push_back(center);
      positions.push_back(center + Vec3{0, 1, 0});
    }
    const World world(text);
    std::vector<Leaver> leavers;
    world.geometry().FindLeavers(world.IndexOf("cell_0_0_0"), positions, leavers);
    ASSERT_EQ(leavers.size(), count);
    for (int box = 0; box < count; ++box) {
      EXPECT_EQ(leavers[box].row, 2 * box);
      EXPECT_EQ(leavers[box].destination, world.IndexOf(std::to_string(box)));
    }
  }
}

TEST(GeometryTest, OneBoxMayCoverAHundredThousandCells) {
  const World world("[grid]\ncell_size = [1, 1, 1]\ncells = [400, 1, 250]\n" +
                    BoxText("realm", {0, 0, 0}, {1000, 1000, 1000}));
  EXPECT_EQ(world.geometry().NeighboursOf(world.IndexOf("realm")).size(), 100'000);
  EXPECT_EQ(world.Rehome("realm", {399.5, 0.5, 249.5}), "cell_399_0_249");
  EXPECT_EQ(world.Rehome("cell_0_0_0", {-1, 0, 0}), "realm");
}

constexpr const char* kOpenGrid = "[grid]\nunbounded = true\ncell_size = [16, 64, 16]\n";

v1::ContainerEdit EditOf(const std::string& name, const Vec3& center, double size) {
  v1::ContainerEdit edit;
  edit.mutable_box()->set_id(name);
  Assign(center, *edit.mutable_box()->mutable_center());
  Assign(Vec3{size, size, size}, *edit.mutable_box()->mutable_size());
  return edit;
}

void Apply(Geometry& geometry, const v1::ContainerEdit& edit, bool whole = false) {
  geometry.Apply(std::vector{&edit}, whole);
}

std::string SpecErrorOf(const std::string& text) {
  return MessageOf(ParseWorldFile(text, "w.toml").status());
}

TEST(GeometryTest, AnUnboundedGridIsPreciseTenThousandKilometresOut) {
  const Geometry geometry = World(kOpenGrid).geometry();
  EXPECT_EQ(geometry.size(), 0);
  const ContainerKey cell = geometry.HomeOf({-1e7 - 0.001, -1, 1e7});
  EXPECT_EQ(geometry.NameOf(cell), "cell_-625001_-1_625000");
  EXPECT_EQ(geometry.Find(geometry.NameOf(cell)), cell);
  EXPECT_EQ(geometry.Find(geometry.IdOf(cell)), cell);
  EXPECT_EQ(geometry.NeighboursOf(cell).size(), 26);
  EXPECT_EQ(geometry.Rehome(cell, {-1e7 + 0.349, -1, 1e7}), cell);
  EXPECT_NE(geometry.Rehome(cell, {-1e7 + 0.351, -1, 1e7}), cell);
  EXPECT_EQ(geometry.NameOf(geometry.HomeOf({1e300, -1e300, 0})), "cell_1048575_-131072_0");
}

TEST(GeometryTest, KeysThatAreStoredNeverChange) {
  Geometry geometry =
      World(kOpenGrid + BoxText("hall", {}, {1, 1, 1}) + "scope = 'cellar'").geometry();
  Apply(geometry, EditOf("a", {}, 1));
  EXPECT_EQ(geometry.Find("cell_1_0_0"), ContainerKey{0x2800'0040'0010'0001});
  EXPECT_EQ(geometry.Find("cellar/2/hall"), ContainerKey{0x3000'0000'0000'0020});
  EXPECT_EQ(geometry.Find("a"), ContainerKey{0x1f63'dc4c'8601'ec86});
}

TEST(GeometryTest, AHugeSearchOfAnUnboundedGridFindsTheCellsAroundItsMiddle) {
  const Geometry geometry = World(kOpenGrid).geometry();
  for (const double distance : {1e5, kInfinity}) {
    std::vector<ContainerKey> found;
    geometry.FindNear({}, {}, distance, found);
    EXPECT_LE(found.size(), 65'536);
    EXPECT_TRUE(std::ranges::binary_search(found, geometry.HomeOf({100, 100, 100})));
  }
}

TEST(GeometryTest, InstancesAreApartAndOtherKeysHaveNoBox) {
  const Geometry geometry =
      World(kGrid + BoxText("hall", {5, 5, 5}, {2, 2, 2}) + "scope = 'cellar'").geometry();
  const ScopeKey scope = geometry.FindScope("cellar", 42).value();
  const ContainerKey hall = geometry.HomeOf({99, 5, 5}, scope);
  EXPECT_EQ(geometry.Find("cellar/42/hall"), hall);
  EXPECT_EQ(geometry.LabelOf(scope), "cellar/42");
  EXPECT_THAT(geometry.NeighboursOf(hall), IsEmpty());
  EXPECT_EQ(geometry.IdOf(geometry.HomeOf({5, 5, 5})), "cell_0_0_0");
  for (const char* name : {"hall", "cellar/042/hall", "cellar/42/", "attic/42/hall", "rt_0"}) {
    EXPECT_EQ(geometry.Find(name), std::nullopt) << name;
  }
  const ContainerKey placeless = PlacelessContainerOf(EntityId{3});
  EXPECT_TRUE(geometry.Contains(placeless));
  EXPECT_EQ(geometry.Rehome(placeless, {5, 5, 5}), placeless);
  for (const ContainerKey key : {ContainerKey{6}, ContainerKey{Raw(hall) + 1},
                                 KeyOf(ContainerType::kOpenCell, 0), ContainerKey{UINT64_MAX}}) {
    EXPECT_FALSE(geometry.Contains(key));
    EXPECT_THAT(geometry.NeighboursOf(key), IsEmpty());
  }
}

TEST(GeometryTest, EverybodyLeavesARemovedContainerButACopyKeepsIt) {
  Geometry geometry = World(kGrid).geometry();
  v1::ContainerEdit edit = EditOf("camp", {5, 5, 5}, 2);
  Apply(geometry, edit);
  Apply(geometry, edit);
  Apply(geometry, edit, /*whole=*/true);
  EXPECT_EQ(geometry.revision(), 1);
  const ContainerKey camp = geometry.HomeOf({5, 5, 5});
  const Geometry snapshot = geometry;
  edit.set_remove(true);
  Apply(geometry, edit);
  std::vector<Leaver> leavers;
  geometry.FindLeavers(camp, std::vector<Vec3>{{5, 5, 5}, {kNan, 5, 5}}, leavers);
  EXPECT_EQ(leavers.size(), 2);
  EXPECT_EQ(snapshot.NameOf(snapshot.HomeOf({5, 5, 5})), "camp");
}

TEST(GeometryTest, HoldsAtMost65536RuntimeContainers) {
  Geometry geometry = World(kOpenGrid).geometry();
  std::vector<v1::ContainerEdit> edits(65'537);
  std::vector<const v1::ContainerEdit*> all;
  for (int box = 0; box < std::ssize(edits); ++box) {
    const auto [row, column] = std::div(box, 256);
    edits[box] = EditOf(std::to_string(box), {column + 0.5, 1, row + 0.5}, 0.5);
    all.push_back(&edits[box]);
  }
  geometry.Apply(all, /*whole=*/true);
  EXPECT_EQ(geometry.RuntimeContainers().size(), 65'536);
  EXPECT_TRUE(absl::IsResourceExhausted(geometry.Check(edits.back())));
  EXPECT_TRUE(geometry.Check(edits.front()).ok());
}

TEST(GeometryTest, NamesTheLineOfAMistakeInAScopeOrAnUnboundedGrid) {
  const std::string hall = BoxText("hall", {}, {1, 1, 1});
  const std::string in_cellar = "scope = 'cellar'\n";
  EXPECT_THAT(SpecErrorOf(std::string(kOpenGrid) + "cells = [1, 1, 1]"),
              HasSubstr(":4: grid.cells"));
  EXPECT_THAT(SpecErrorOf("[grid]\ncell_size = [1, 1, 1]\nunbounded = 1"),
              HasSubstr("true or false"));
  EXPECT_THAT(SpecErrorOf(kOpenGrid + BoxText("realm", {}, {1e4, 1, 1e4})),
              HasSubstr("at most 4096"));
  EXPECT_THAT(SpecErrorOf(hall + in_cellar), HasSubstr("without a scope"));
  EXPECT_THAT(SpecErrorOf(hall + in_cellar + hall + hall + in_cellar),
              HasSubstr(":13: container.id"));
  EXPECT_THAT(SpecErrorOf(kOpenGrid + hall + "scope = 'a/b'"), HasSubstr(":9: container.scope"));
  std::string boxes = kOpenGrid;
  std::string scopes = kOpenGrid;
  for (int count = 0; count <= 256; ++count) {
    boxes += BoxText(std::to_string(count), {}, {1, 1, 1}) + in_cellar;
    scopes += absl::StrFormat("%sscope = '%d'\n", hall, count);
  }
  EXPECT_THAT(SpecErrorOf(boxes), HasSubstr("expected 1 to 16 containers in \"cellar\""));
  EXPECT_THAT(SpecErrorOf(scopes), HasSubstr("at most 256 scopes"));
}

TEST(GeometryTest, RefusesAPileOfBoxes) {
  std::string text;
  for (int depth = 1; depth <= 10'000; ++depth) {
    text += BoxText(std::to_string(depth), {0, 0, 0}, Vec3{1, 1, 1} * depth);
  }
  EXPECT_THAT(MessageOf(ParseWorldFile(text, "world.toml").status()),
              HasSubstr("world.toml: too many containers overlap"));
}

TEST(GeometryTest, RefusesABadSpecThatCameFromNoFile) {
  v1::GeometrySpec spec;
  EXPECT_THAT(MessageOf(Geometry::Create(spec).status()), HasSubstr("expected a [grid]"));
  spec.add_boxes()->set_id("inn");
  spec.mutable_boxes(0)->mutable_center()->set_x(kNan);
  EXPECT_THAT(MessageOf(Geometry::Create(spec).status()), HasSubstr("container[0].center"));
  spec.mutable_grid();
  EXPECT_THAT(MessageOf(Geometry::Create(spec).status()), HasSubstr("grid.cell_size"));
  spec.set_handover_hysteresis(kNan);
  EXPECT_THAT(MessageOf(Geometry::Create(spec).status()), HasSubstr("world.handover_hysteresis"));
}

}  // namespace
}  // namespace tessera
