#include "worker/ghosts/sieve.h"

#include <algorithm>
#include <limits>

namespace tessera::worker {
namespace {

double DistanceSquared(const Bounds& bounds, const Vec3& point) {
  const auto gap = [&](double Vec3::* axis) {
    return point.*axis - std::min(std::max(point.*axis, bounds.low.*axis), bounds.high.*axis);
  };
  return LengthSquared({gap(&Vec3::x), gap(&Vec3::y), gap(&Vec3::z)});
}

}  // namespace

Sieve::Sieve(Frontier& frontier, const Border& border, std::size_t kind)
    : frontier_(&frontier),
      border_(&border),
      kind_(kind),
      hinterland_(frontier.borders, border, frontier.ranges[kind], Borders::Sides::kForeign) {
  const auto reaches = frontier.borders.ReachesOf(border, frontier.ranges[kind]);
  if (!reaches) return;
  is_simple_ = true;
  inside_ = border.shape.WorldBounds();
  reaches_ = *reaches;
  for (const Border::Side& side : border.foreign) {
    for (const WorkerId worker : side.workers) {
      if (worker != frontier.self) neighbours_.push_back({side.shape.WorldBounds(), worker});
    }
  }
  std::ranges::sort(neighbours_, {}, &Neighbour::worker);
}

void Sieve::SiftInside(const Vec3& position, std::uint32_t row, std::vector<Pick>& picks) const {
  const bool no_gap_is_near = Holds(reaches_.in_grid, position) || Holds(reaches_.deep, position);
  const double reach = no_gap_is_near ? reaches_.near : reaches_.far;
  const Neighbour* const end = neighbours_.data() + neighbours_.size();
  for (const Neighbour* next = neighbours_.data(); next != end;) {
    const WorkerId worker = next->worker;
    double nearest = std::numeric_limits<double>::infinity();
    for (; next != end && next->worker == worker; ++next) {
      nearest = std::min(nearest, DistanceSquared(next->bounds, position));
    }
    if (nearest <= reach * reach) picks.push_back({row, worker});
  }
}

void Sieve::SiftRow(const Table& table, std::uint32_t row, std::vector<Pick>& picks) const {
  const Vec3 position = table.floor().ToWorld(table.positions()[row]);
  if (is_simple_ && DistanceSquared(inside_, position) == 0)
    return SiftInside(position, row, picks);
  for (const WorkerId worker :
       frontier_->AudienceOf(*border_, kind_, position, Borders::Sides::kForeign)) {
    picks.push_back({row, worker});
  }
}

[[gnu::flatten]] void Sieve::Sift(const Table& table, std::vector<std::uint32_t>& buffer,
                                  std::vector<Pick>& picks) const {
  for (const std::uint32_t row : hinterland_.FindOutside(table, buffer)) SiftRow(table, row, picks);
}

}  // namespace tessera::worker
