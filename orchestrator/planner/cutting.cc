#include "orchestrator/planner/cutting.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "common/geometry/partition.h"

namespace tessera::planner {
namespace {

// This share of the points, at each end, does not count towards how far a crowd spreads.
constexpr double kStragglers = 0.05;

struct Plane {
  int axis = 0;
  double offset = 0;
  // How far the points spread across it.
  double spread = 0;
};

class Cutter {
 public:
  Cutter(std::size_t points, double thickness) : points_(points), thickness_(thickness) {}

  void Divide(std::size_t piece, std::span<Vec3> points, const Bounds& bounds, std::size_t pieces) {
    const std::optional<Plane> plane = pieces > 1 ? Choose(points, bounds, pieces) : std::nullopt;
    if (!plane) {
      cutting_.pieces.push_back({piece, Ratio(points.size(), points_)});
      return;
    }
    cutting_.cuts.push_back({piece, plane->axis, plane->offset});
    const std::size_t new_piece = cutting_.cuts.size();
    const std::span<Vec3> above = std::ranges::partition(
        points, [&](const Vec3& point) { return Along(point, plane->axis) < plane->offset; });
    const std::span<Vec3> below = points.first(points.size() - above.size());
    const double due = Ratio(below.size() * pieces, points.size());
    const auto pieces_below = std::clamp<std::size_t>(std::lround(due), 1, pieces - 1);
    Bounds lower = bounds;
    Bounds higher = bounds;
    Along(lower.high, plane->axis) = Along(higher.low, plane->axis) = plane->offset;
    Divide(piece, below, lower, pieces_below);
    Divide(new_piece, above, higher, pieces - pieces_below);
  }

  Cutting Take() { return std::move(cutting_); }

 private:
  static double Ratio(std::size_t some, std::size_t all) {
    return static_cast<double>(some) / static_cast<double>(all);
  }

  // Across the crowd's longest way, which gives the shortest seam.
  std::optional<Plane> Choose(std::span<const Vec3> points, const Bounds& bounds,
                              std::size_t pieces) const {
    std::optional<Plane> best;
    for (int axis = 0; axis < kAxes; ++axis) {
      const std::optional<Plane> plane = PlaneOn(axis, points, bounds, Ratio(pieces / 2, pieces));
      if (plane && (!best || plane->spread > best->spread)) best = plane;
    }
    return best;
  }

  std::optional<Plane> PlaneOn(int axis, std::span<const Vec3> points, const Bounds& bounds,
                               double share_below) const {
    std::vector<double> along;
    along.reserve(points.size());
    for (const Vec3& point : points) along.push_back(Along(point, axis));
    std::ranges::sort(along);
    const auto count = static_cast<double>(along.size());
    const auto stragglers = static_cast<std::size_t>(kStragglers * count);
    const double spread = along[along.size() - 1 - stragglers] - along[stragglers];
    const double lowest = Along(bounds.low, axis) + thickness_;
    const double highest = Along(bounds.high, axis) - thickness_;
    if (spread < thickness_ || lowest > highest) return std::nullopt;

    std::optional<Plane> best;
    double least_error = count;
    for (std::size_t below = 1; below < along.size(); ++below) {
      const double offset = std::clamp((along[below - 1] + along[below]) / 2, lowest, highest);
      const double error = std::abs(static_cast<double>(below) - share_below * count);
      if (offset <= along[below - 1] || offset > along[below] || error >= least_error) continue;
      best = {axis, offset, spread};
      least_error = error;
    }
    return best;
  }

  std::size_t points_;
  double thickness_;
  Cutting cutting_;
};

}  // namespace

Cutting CutCrowd(std::vector<Vec3> points, const Bounds& bounds, std::size_t pieces,
                 double thickness) {
  Cutter cutter(points.size(), thickness);
  cutter.Divide(0, points, bounds, pieces);
  return cutter.Take();
}

}  // namespace tessera::planner
