// Split containers: seeded random cuts, checked against the same world without them.
#include "common/geometry/partition.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "common/geometry/geometry.h"
#include "common/geometry/runtime_boxes.h"
#include "common/vectors.h"

namespace tessera {
namespace {

constexpr double kMargin = 0.5;
constexpr double kRounding = 1e-9;

void ApplyOne(Geometry& geometry, const v1::ContainerEdit& edit) {
  const v1::ContainerEdit* only = &edit;
  geometry.Apply({&only, 1}, /*whole=*/false);
}

v1::ContainerEdit EditOf(const v1::Cuts& cuts) {
  v1::ContainerEdit edit;
  *edit.mutable_cuts() = cuts;
  return edit;
}

class PartitionTest : public testing::TestWithParam<int> {
 protected:
  PartitionTest() : uncut_(MakeWorld()), geometry_(uncut_) {
    for (int cut = 0; cut < 40; ++cut) CutAt(Anywhere());
  }

  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Vec3 Anywhere() { return {Between(-5, 45), Between(-2, 22), Between(-5, 45)}; }

  v1::BoxSpec AnyBox(const std::string& name) {
    v1::BoxSpec box;
    box.set_id(name);
    Assign(Anywhere(), *box.mutable_center());
    Assign(Vec3{Between(5, 25), Between(5, 25), Between(5, 25)}, *box.mutable_size());
    Assign(Quaternion::FromYawDegrees(Between(0, 360)), *box.mutable_rotation());
    return box;
  }

  Geometry MakeWorld() {
    v1::GeometrySpec spec;
    spec.set_handover_hysteresis(kMargin);
    v1::GridSpec& grid = *spec.mutable_grid();
    Assign(Vec3{20, 20, 20}, *grid.mutable_cell_size());
    grid.set_unbounded(GetParam() % 2 == 0);
    if (!grid.unbounded()) {
      grid.set_cells_x(2);
      grid.set_cells_y(1);
      grid.set_cells_z(2);
    }
    *spec.add_boxes() = AnyBox("town");
    Geometry geometry = Geometry::Create(spec).value();
    v1::ContainerEdit camp;
    *camp.mutable_box() = AnyBox("camp");
    ApplyOne(geometry, camp);
    return geometry;
  }

  v1::Cuts WithCut(ContainerKey piece, std::uint32_t axis, double offset) {
    v1::Cuts cuts = geometry_.CutsOf(piece) != nullptr ? *geometry_.CutsOf(piece) : v1::Cuts();
    cuts.set_whole(Raw(geometry_.WholeOf(piece)));
    v1::Cut& cut = *cuts.add_cuts();
    cut.set_piece(Raw(piece));
    cut.set_axis(axis);
    cut.set_offset(offset);
    cut.set_part(Raw(KeyOf(ContainerType::kPart, ++parts_)));
    return cuts;
  }

  void CutAt(const Vec3& position) {
    const ContainerKey piece = geometry_.HomeOf(position);
    const Vec3 local = OrientedBox(geometry_.WholeBoxOf(piece)).ToLocal(position);
    const int axis = static_cast<int>(random_() % kAxes);
    ApplyOne(geometry_, EditOf(WithCut(piece, axis, Along(local, axis))));
  }

  std::vector<ContainerKey> AllPieces() const {
    std::vector<ContainerKey> wholes;
    uncut_.FindNear({-30, -30, -30}, {70, 50, 70}, 0, wholes);
    std::vector<ContainerKey> pieces;
    for (const ContainerKey whole : wholes) {
      std::ranges::copy(geometry_.PiecesOf(whole), std::back_inserter(pieces));
    }
    std::ranges::sort(pieces);
    return pieces;
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
  std::uint64_t parts_ = 0;
  const Geometry uncut_;
  Geometry geometry_;
};

TEST_P(PartitionTest, PiecesFillTheirWholeAndAHomeIsTheNearestPieceOfTheSameWhole) {
  ASSERT_FALSE(geometry_.Wholes().empty());
  for (const ContainerKey whole : geometry_.Wholes()) {
    double volume = 0;
    for (const ContainerKey piece : geometry_.PiecesOf(whole)) {
      EXPECT_TRUE(OrientedBox(uncut_.BoxOf(whole)).Encloses(OrientedBox(geometry_.BoxOf(piece))));
      EXPECT_EQ(geometry_.Find(geometry_.IdOf(piece)), piece);
      EXPECT_EQ(geometry_.NameOf(piece), uncut_.NameOf(whole));
      volume += OrientedBox(geometry_.BoxOf(piece)).volume();
    }
    EXPECT_NEAR(volume, OrientedBox(uncut_.BoxOf(whole)).volume(), 1e-6);
  }
  for (int trial = 0; trial < 200; ++trial) {
    const Vec3 position = Anywhere();
    const ContainerKey whole = uncut_.HomeOf(position);
    const ContainerKey home = geometry_.HomeOf(position);
    EXPECT_EQ(geometry_.WholeOf(home), whole);
    EXPECT_NEAR(geometry_.DistanceTo(home, position), uncut_.DistanceTo(whole, position),
                kRounding);
  }
}

TEST_P(PartitionTest, AWalkerIsInTheSameWholesAsWithoutCutsAndCrossesCutsWithHysteresis) {
  Vec3 position = Anywhere();
  ContainerKey whole = uncut_.HomeOf(position);
  ContainerKey piece = geometry_.HomeOf(position);
  for (int step = 0; step < 1000; ++step) {
    position += Vec3{Between(-1, 1), Between(-1, 1), Between(-1, 1)};
    whole = uncut_.Rehome(whole, position);
    const ContainerKey before = std::exchange(piece, geometry_.Rehome(piece, position));
    ASSERT_EQ(geometry_.WholeOf(piece), whole);
    EXPECT_LE(geometry_.DistanceTo(piece, position),
              uncut_.DistanceTo(whole, position) + kMargin * std::sqrt(3));
    if (piece != before && geometry_.WholeOf(before) == whole) {
      EXPECT_GT(geometry_.DistanceTo(before, position), kMargin);
    }
  }
}

TEST_P(PartitionTest, LeaversAreThoseThatRehomeWouldMoveAlsoFromAFormerPart) {
  const std::vector<ContainerKey> pieces = AllPieces();
  const ContainerKey gone = pieces.back();
  ApplyOne(geometry_, EditOf(WithoutPart(*geometry_.CutsOf(gone), gone)));
  ASSERT_FALSE(geometry_.Contains(gone));
  std::vector<Vec3> positions = {{NAN, 0, 0}, {0, INFINITY, 0}};
  while (positions.size() < 50) positions.push_back(Anywhere());
  for (const ContainerKey piece : pieces) {
    std::vector<Leaver> leavers;
    geometry_.FindLeavers(piece, positions, leavers);
    EXPECT_TRUE(std::ranges::is_sorted(leavers, {}, &Leaver::row));
    std::vector<ContainerKey> homes(positions.size(), piece);
    for (const auto [row, destination] : leavers) homes[row] = destination;
    for (std::size_t row = 0; row < positions.size(); ++row) {
      ASSERT_EQ(homes[row], geometry_.Rehome(piece, positions[row]));
      ASSERT_TRUE(geometry_.Contains(homes[row]));
    }
  }
}

TEST_P(PartitionTest, NeighboursAreThePiecesThatTouchAndASearchMissesNone) {
  const std::vector<ContainerKey> pieces = AllPieces();
  for (const ContainerKey whole : geometry_.Wholes()) {
    for (const ContainerKey piece : geometry_.PiecesOf(whole)) {
      const std::vector<ContainerKey> neighbours = geometry_.NeighboursOf(piece);
      const OrientedBox shape(geometry_.BoxOf(piece));
      for (const ContainerKey other : pieces) {
        ASSERT_EQ(std::ranges::binary_search(neighbours, other),
                  other != piece && shape.Touches(OrientedBox(geometry_.BoxOf(other))));
      }
    }
  }
  for (int trial = 0; trial < 20; ++trial) {
    const Vec3 position = Anywhere();
    std::vector<ContainerKey> found;
    geometry_.FindNear(position, position, 4, found);
    for (const ContainerKey piece : pieces) {
      EXPECT_TRUE(geometry_.DistanceTo(piece, position) > 4 ||
                  std::ranges::binary_search(found, piece));
    }
  }
}

TEST_P(PartitionTest, ACutOutsideItsPieceIsRefusedAndReshapingAWholeMergesIt) {
  const ContainerKey camp = RuntimeKeyOf("camp");
  const Vec3 center = OrientedBox(geometry_.WholeBoxOf(camp)).ToLocal(geometry_.BoxOf(camp).center);
  EXPECT_FALSE(geometry_.Check(EditOf(WithCut(camp, 0, 100))).ok());
  EXPECT_FALSE(geometry_.Check(EditOf(WithCut(camp, 0, NAN))).ok());
  EXPECT_FALSE(geometry_.Check(EditOf(WithCut(camp, kAxes, center.z))).ok());
  EXPECT_FALSE(geometry_.Check(EditOf(WithCut(PlacelessContainerOf(EntityId{1}), 0, 0))).ok());
  ApplyOne(geometry_, EditOf(WithCut(camp, 0, center.x)));
  EXPECT_FALSE(geometry_.Check(EditOf(WithCut(camp, 0, center.x))).ok());
  const ContainerKey part = geometry_.PiecesOf(camp).back();
  ASSERT_NE(part, camp);

  const Geometry snapshot = geometry_;
  v1::ContainerEdit reshape;
  *reshape.mutable_box() = AnyBox("camp");
  ApplyOne(geometry_, reshape);
  EXPECT_FALSE(geometry_.IsSplit(camp));
  EXPECT_FALSE(geometry_.Contains(part));
  EXPECT_EQ(geometry_.WholeOf(part), camp);
  EXPECT_TRUE(snapshot.Contains(part));
}

INSTANTIATE_TEST_SUITE_P(Seeds, PartitionTest, testing::Range(1, 21));

}  // namespace
}  // namespace tessera
