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
