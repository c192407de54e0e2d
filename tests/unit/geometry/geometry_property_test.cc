// Seeded random worlds, checked against brute force that shares no code with the geometry.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/geometry/geometry.h"
#include "tessera/v1/world.pb.h"

namespace tessera {
namespace {

constexpr double kHysteresis = 0.35;
constexpr double kTolerance = 0.001;

// By the rotation matrix of the quaternion.
Vec3 Turn(const Quaternion& rotation, const Vec3& vector) {
  const auto [x, y, z, w] = rotation;
  return {Dot({1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)}, vector),
          Dot({2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)}, vector),
          Dot({2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}, vector)};
}

// `share` runs from -0.5 to 0.5 across the box.
Vec3 PointOf(const Box& box, const Vec3& share) {
  return box.center +
         Turn(box.rotation, {share.x * box.size.x, share.y * box.size.y, share.z * box.size.z});
}

Vec3 Corner(const Box& box, int bits) {
  return PointOf(box, {(bits & 1) - 0.5, ((bits >> 1) & 1) - 0.5, ((bits >> 2) & 1) - 0.5});
}

std::array<double, 3> Local(const Box& box, const Vec3& position) {
  Quaternion inverse = box.rotation;
  inverse.w = -inverse.w;
  const Vec3 local = Turn(inverse, position - box.center);
  return {local.x, local.y, local.z};
}

double Distance(const Box& box, const Vec3& position) {
  const auto [x, y, z] = Local(box, position);
  return Length({std::fdim(std::abs(x), box.size.x / 2), std::fdim(std::abs(y), box.size.y / 2),
                 std::fdim(std::abs(z), box.size.z / 2)});
}

// Clips the segment to the box, grown by `slack`, one slab at a time.
bool SegmentMeets(const Box& box, double slack, const Vec3& from, const Vec3& to) {
  const std::array<double, 3> start = Local(box, from);
  const std::array<double, 3> end = Local(box, to);
  const std::array<double, 3> size = {box.size.x, box.size.y, box.size.z};
  double enter = 0;
  double leave = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = (-size[axis] / 2 - slack - start[axis]) / (end[axis] - start[axis]);
    const double high = (size[axis] / 2 + slack - start[axis]) / (end[axis] - start[axis]);
    enter = std::max(enter, std::min(low, high));
    leave = std::min(leave, std::max(low, high));
  }
  return enter <= leave;
}

// Two boxes meet exactly if an edge of one meets the other.
bool Meet(const Box& a, const Box& b, double slack) {
  if (Length(a.center - b.center) > (Length(a.size) + Length(b.size)) / 2 + 1) return false;
  for (int corner = 0; corner < 8; ++corner) {
    for (const int bit : {1, 2, 4}) {
      if ((corner & bit) != 0) continue;
      if (SegmentMeets(a, slack, Corner(b, corner), Corner(b, corner | bit))) return true;
      if (SegmentMeets(b, slack, Corner(a, corner), Corner(a, corner | bit))) return true;
    }
  }
  return false;
}

bool Encloses(const Box& outer, const Box& inner) {
  for (int corner = 0; corner < 8; ++corner) {
    if (Distance(outer, Corner(inner, corner)) > kTolerance) return false;
  }
  return true;
}

double Volume(const Box& box) { return box.size.x * box.size.y * box.size.z; }

void Set(v1::Vector& target, const Vec3& value) {
  target.set_x(value.x);
  target.set_y(value.y);
  target.set_z(value.z);
}

// The parameter is the seed. Odd seeds have a grid, which for every other one is unbounded. Of the
// even ones, every other is an instance of a scope. Every third lies far from the origin. The
// public worlds have runtime boxes, some of which have been reshaped or removed.
class RandomWorldTest : public ::testing::TestWithParam<int> {
 protected:
  RandomWorldTest() {
    if (GetParam() % 4 == 0) {
      scope_ = geometry_.FindScope("cellar", random_()).value();
      all_ = geometry_.ContainersOf(scope_);
    } else {
      EditAtRandom();
      all_ = geometry_.RuntimeContainers();
      for (std::uint32_t index = 0; index < geometry_.size(); ++index) {
        all_.push_back(ContainerKey{index});
      }
    }
    examined_ = all_;
    if (geometry_.spec().grid().unbounded()) ListOpenCells();
  }

  void EditAtRandom() {
    for (int count = 0; count < 30; ++count) {
      v1::ContainerEdit edit;
      Shape(*edit.mutable_box(), count);
      edit.mutable_box()->set_id("added " + std::to_string(random_() % 15));
      edit.set_remove(count % 4 == 3);
      geometry_.Apply(std::vector<const v1::ContainerEdit*>{&edit}, /*whole=*/false);
    }
  }

  // All that the tests' positions and boxes can reach. Only the inner ones have all their
  // neighbours listed.
  void ListOpenCells() {
    for (int x = -3; x < 3; ++x) {
      for (int y = -3; y < 3; ++y) {
        for (int z = -3; z < 3; ++z) {
          all_.push_back(geometry_.Find(absl::StrCat("cell_", x, "_", y, "_", z)).value());
          if (std::max({x, y, z}) < 1 && std::min({x, y, z}) > -2) examined_.push_back(all_.back());
        }
      }
    }
  }

  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Vec3 Spread(double reach) {
    return {Between(-reach, reach), Between(-reach, reach), Between(-reach, reach)};
  }
  Vec3 Anywhere() { return middle_ + Spread(Between(5, 80)); }
  Box BoxOf(ContainerKey container) const { return geometry_.BoxOf(container); }

  void Shape(v1::BoxSpec& box, int number) {
    box.set_id(std::to_string(number));
    Set(*box.mutable_center(), middle_ + Spread(25));
    const double scale = std::exp(Between(0, 3.7));
    Set(*box.mutable_size(), (Vec3{1, 1, 1} + Spread(0.9)) * scale);
    if (number % 3 == 0) return;
    const Vec3 axis = Spread(0.57);
    box.mutable_rotation()->set_x(axis.x);
    box.mutable_rotation()->set_y(axis.y);
    box.mutable_rotation()->set_z(axis.z);
    box.mutable_rotation()->set_w(std::sqrt(1 - LengthSquared(axis)));
  }

  v1::GeometrySpec RandomSpec() {
    v1::GeometrySpec spec;
    spec.set_handover_hysteresis(kHysteresis);
    if (GetParam() % 4 == 3) {
      spec.mutable_grid()->set_unbounded(true);
      Set(*spec.mutable_grid()->mutable_origin(), middle_ + Spread(1));
      Set(*spec.mutable_grid()->mutable_cell_size(), Vec3{33, 35, 33} + Spread(1));
    } else if (GetParam() % 4 == 1) {
      v1::GridSpec& grid = *spec.mutable_grid();
      Set(*grid.mutable_origin(), middle_ - Vec3{20, 20, 20} + Spread(1));
      Set(*grid.mutable_cell_size(), Vec3{13, 20, 13} + Spread(1));
      grid.set_cells_x(3);
      grid.set_cells_y(2);
      grid.set_cells_z(3);
    }
    for (int number = 0; number < 5 * GetParam(); ++number) Shape(*spec.add_boxes(), number);
    v1::ScopeSpec& scope = *spec.add_scopes();
    scope.set_name("cellar");
    for (int number = 0; number <= GetParam(); ++number) Shape(*scope.add_boxes(), number);
    return spec;
  }

  ContainerKey BruteHomeOf(const Vec3& position) const {
    return std::ranges::min(all_, {}, [&](ContainerKey container) {
      return std::tuple(Distance(BoxOf(container), position), Volume(BoxOf(container)));
    });
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
  Vec3 middle_ = GetParam() % 3 == 0 ? Vec3{9e8, -3e7, -9e8} : Vec3{};
  Geometry geometry_ = Geometry::Create(RandomSpec()).value();
  ScopeKey scope_ = kPublicScope;
  std::vector<ContainerKey> all_;
  std::vector<ContainerKey> examined_;
};

TEST_P(RandomWorldTest, HomeIsTheSmallestHolderOrElseTheNearest) {
  for (int trial = 0; trial < 300; ++trial) {
    const Vec3 position = Anywhere();
    ASSERT_EQ(geometry_.HomeOf(position, scope_), BruteHomeOf(position));
  }
}

TEST_P(RandomWorldTest, NeighboursAreTheContainersThatMeet) {
  for (const ContainerKey container : examined_) {
    const std::vector<ContainerKey> neighbours = geometry_.NeighboursOf(container);
    ASSERT_EQ(std::ranges::adjacent_find(neighbours, std::greater_equal()), neighbours.end());
    for (const ContainerKey other : all_) {
      // Around the tolerance either answer is right.
      const bool listed = std::ranges::binary_search(neighbours, other);
      const double slack = listed ? 20 * kTolerance : kTolerance / 10;
      ASSERT_EQ(listed, other != container && Meet(BoxOf(container), BoxOf(other), slack));
    }
  }
}

TEST_P(RandomWorldTest, ParentIsTheSmallestEncloser) {
  for (const ContainerKey container : examined_) {
    std::optional<ContainerKey> parent;
    for (const ContainerKey other : all_) {
      if (other == container || !Encloses(BoxOf(other), BoxOf(container))) continue;
      if (!parent || Volume(BoxOf(other)) < Volume(BoxOf(*parent))) parent = other;
    }
    ASSERT_EQ(geometry_.ParentOf(container), parent);
  }
}

TEST_P(RandomWorldTest, FindLeaversAgreesWithRehome) {
  for (const ContainerKey container : examined_) {
    std::vector<Vec3> positions;
    positions.reserve(508);
    for (int corner = 0; corner < 8; ++corner) {
      positions.push_back(Corner(BoxOf(container), corner));
    }
    while (positions.size() < 508) positions.push_back(PointOf(BoxOf(container), Spread(0.55)));
    std::vector<Leaver> leavers;
    geometry_.FindLeavers(container, positions, leavers);
    ASSERT_TRUE(std::ranges::is_sorted(leavers, {}, &Leaver::row));
    std::vector<ContainerKey> destinations(positions.size(), container);
    for (const Leaver& leaver : leavers) {
      ASSERT_NE(leaver.destination, container);
      destinations[leaver.row] = leaver.destination;
    }
    for (std::size_t row = 0; row < positions.size(); ++row) {
      ASSERT_EQ(destinations[row], geometry_.Rehome(container, positions[row]));
    }
  }
}

TEST_P(RandomWorldTest, AJitteringEntityNeverReturnsToAContainerThatItLeft) {
  for (int trial = 0; trial < 100; ++trial) {
    // Bisection finds a border between two homes.
    Vec3 near = Anywhere();
    Vec3 far = Anywhere();
    for (int step = 0; step < 20; ++step) {
      const Vec3 middle = (near + far) / 2;
      (geometry_.HomeOf(middle, scope_) == geometry_.HomeOf(near, scope_) ? near : far) = middle;
    }
    const Vec3 spot = near + Spread(kHysteresis);
    std::vector<ContainerKey> visited = {geometry_.HomeOf(trial % 2 == 0 ? near : far, scope_)};
    for (int tick = 0; tick < 60; ++tick) {
      // Any two of these positions are less than the hysteresis apart.
      const ContainerKey next = geometry_.Rehome(visited.back(), spot + Spread(0.1));
      if (next == visited.back()) continue;
      ASSERT_EQ(std::ranges::count(visited, next), 0);
      visited.push_back(next);
    }
  }
}

TEST_P(RandomWorldTest, FindNearMissesNothing) {
  for (int trial = 0; trial < 100; ++trial) {
    const Vec3 low = Anywhere();
    const Vec3 high = low + Vec3{4, 4, 4} + Spread(4);
    const double distance = Between(0, 10);
    std::vector<ContainerKey> found;
    geometry_.FindNear(low, high, distance, found, scope_);
    ASSERT_TRUE(std::ranges::is_sorted(found));
    const Vec3 probe = Corner({.center = (low + high) / 2, .size = high - low}, trial % 8);
    for (const ContainerKey container : all_) {
      if (Distance(BoxOf(container), probe) > distance) continue;
      ASSERT_TRUE(std::ranges::binary_search(found, container));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomWorldTest, ::testing::Range(1, 15));

}  // namespace
}  // namespace tessera
