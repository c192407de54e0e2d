#include "worker/ghosts/borders.h"

#include <array>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "tessera/v1/world.pb.h"

// An entity that looks about it is at most the hysteresis further from its own container than from
// the nearest one. Inside any box that makes it at most the hysteresis from its own, and so what it
// sees is within `range` plus the hysteresis of that container. In a gap between boxes it may be as
// far from its own as the seen entity is from the nearest, plus `range` and the hysteresis.

namespace tessera::worker {
namespace {

constexpr std::array kAxes = {&Vec3::x, &Vec3::y, &Vec3::z};

// A border lists the containers within so many of its own sizes, and leaves out the widest ranges
// if they would take in more cells than this. Entities that reach further are rare, and are
// searched for one by one.
constexpr double kMostSizesAround = 8;
constexpr std::uint64_t kMostCellsAround = 512;

bool HoldsBall(const OrientedBox& shape, const Vec3& center, double radius) {
  return IsWithin(shape.ToLocal(center), shape.half_size() - Vec3{radius, radius, radius});
}

// Trims whichever face of `bounds` keeps the most of it clear of `obstacle`.
void KeepClear(const Bounds& obstacle, Bounds& bounds) {
  Bounds best = bounds;
  double best_share = -std::numeric_limits<double>::infinity();
  for (const auto axis : kAxes) {
    const double length = bounds.high.*axis - bounds.low.*axis;
    const double below = obstacle.low.*axis - bounds.low.*axis;
    const double above = bounds.high.*axis - obstacle.high.*axis;
    if (length <= 0 || below >= length || above >= length) return;
    const double share = std::max(below, above) / length;
    if (share <= best_share) continue;
    best_share = share;
    best = bounds;
    if (below > above) {
      best.high.*axis = obstacle.low.*axis;
    } else {
      best.low.*axis = obstacle.high.*axis;
    }
  }
  bounds = best;
}

// Nobody is in a larger container at a place that a smaller one holds.
bool YieldsTo(const Border::Side& other, const Border& own) {
  return other.whole_volume > own.whole_volume;
}

}  // namespace

Borders::Borders(WorkerId self, const Geometry& geometry, Routes& routes, const Links& links,
                 std::vector<double> ranges)
    : self_(self),
      geometry_(geometry),
      routes_(routes),
      links_(links),
      grid_(geometry.spec().grid()),
      hysteresis_(geometry.spec().handover_hysteresis()),
      ranges_(std::move(ranges)),
      revision_(geometry.revision()),
      has_authored_gaps_(AuthoredBoxLeavesGrid()),
      has_gaps_(HasGaps()) {}

bool Borders::LeavesGrid(ContainerKey container) const {
  const Bounds bounds = OrientedBox(geometry_.WholeBoxOf(container)).WorldBounds();
  return !grid_.Holds(bounds.low) || !grid_.Holds(bounds.high);
}

bool Borders::AuthoredBoxLeavesGrid() const {
  for (std::size_t index = 0; index < geometry_.size(); ++index) {
    const ContainerKey container{index};
    if (!geometry_.IsCell(container) && LeavesGrid(container)) return true;
  }
  return false;
}

bool Borders::HasGaps() const {
  return has_authored_gaps_ ||
         std::ranges::any_of(geometry_.RuntimeContainers(),
                             [&](ContainerKey box) { return LeavesGrid(box); });
}

bool Borders::IsInGrid(ContainerKey container, const Vec3& position, double range) const {
  return ScopeOf(container) == kPublicScope && !grid_.empty() &&
         Holds(grid_.bounds().GrownBy(-range), position);
}

double Borders::ReachOverGap(double outside, double range) const {
  return outside + 2 * range + hysteresis_;
}

// With no gaps, the only empty space is around the grid. One who looks from there is at most
// `range` outside it, and so at most this `overhang` along its surface from its own container.
double Borders::ReachFromInside(ContainerKey container, double range) const {
  if (has_gaps_ || grid_.empty() || ScopeOf(container) != kPublicScope)
    return ReachOverGap(0, range);
  const double overhang = std::sqrt(hysteresis_ * (2 * range + hysteresis_));
  return range + overhang;
}

double Borders::RadiusAround(const Border& border) const {
  const Bounds bounds = border.shape.WorldBounds();
  const double limit = kMostSizesAround * Length(border.shape.box().size);
  const auto radius_for = [&](double range) { return std::min(RadiusFor(range), limit); };
  for (const double range : std::views::reverse(ranges_)) {
    if (ScopeOf(border.container) != kPublicScope || grid_.empty() ||
        grid_.CountOverlapping(bounds.GrownBy(radius_for(range))) <= kMostCellsAround) {
      return radius_for(range);
    }
  }
  return radius_for(ranges_.front());
}

Audience Borders::WorkersOf(ContainerKey container) {
  const v1::Route& route = routes_.Watch(container);
  Audience workers;
  for (const WorkerId worker : {WorkerId{route.worker()}, WorkerId{route.next_worker()}}) {
    if (worker != self_ && !links_.HasPeer(worker)) continue;
    if (worker != self_) acquaintances_.insert(worker);
    Include({worker}, workers);
  }
  // Until a new part opens, its entities are in the piece that it was cut from.
  const v1::Cuts* cuts = route.active() ? nullptr : geometry_.CutsOf(container);
  if (cuts == nullptr) return workers;
  const auto cut = std::ranges::find(cuts->cuts(), Raw(container), &v1::Cut::part);
  if (cut != cuts->cuts().end()) Include(WorkersOf(ContainerKey{cut->piece()}), workers);
  return workers;
}

bool Borders::IsForeign(const Audience& workers) const {
  return std::ranges::any_of(workers, [&](WorkerId worker) { return worker != self_; });
}

Border Borders::Survey(ContainerKey container) {
  Border border{.container = container};
  if (!geometry_.Contains(container) || IsBoxless(container)) {
    return border;
  }
  border.shape = OrientedBox(geometry_.BoxOf(container));
  border.whole_volume = OrientedBox(geometry_.WholeBoxOf(container)).volume();
  border.radius = RadiusAround(border);
  const Bounds bounds = border.shape.WorldBounds();
  near_.clear();
  geometry_.FindNear(bounds.low, bounds.high, border.radius, near_, ScopeOf(container));
  for (const ContainerKey other : near_) {
    if (other == container) continue;
    border.sides.push_back({other, OrientedBox(geometry_.BoxOf(other)),
                            OrientedBox(geometry_.WholeBoxOf(other)).volume()});
  }
  return border;
}

void Borders::AssignWorkers(Border& border) {
  border.foreign.clear();
  for (Border::Side& side : border.sides) {
    side.workers = WorkersOf(side.container);
    if (IsForeign(side.workers)) border.foreign.push_back(side);
  }
  const ScopeKey scope = ScopeOf(border.container);
  if (scope == kPublicScope) {
    border.quiet =
        border.foreign.empty() && !has_gaps_ && border.radius == RadiusFor(ranges_.back());
  } else {
    border.quiet = std::ranges::none_of(geometry_.ContainersOf(scope), [&](ContainerKey other) {
      return other != border.container && IsForeign(WorkersOf(other));
    });
  }
}

void Borders::WatchAround(ContainerKey container) {
  if (borders_.contains(container)) return;
  Border border = Survey(container);
  AssignWorkers(border);
}

const Border& Borders::Of(ContainerKey container) {
  const auto [entry, is_new] = borders_.try_emplace(container);
  if (is_new) {
    entry->second = Survey(container);
    AssignWorkers(entry->second);
  }
  return entry->second;
}

std::vector<ContainerKey> Borders::Refresh(const Residents& residents) {
  std::erase_if(borders_,
                [&](const auto& entry) { return residents.FindContainer(entry.first) == nullptr; });
  absl::erase_if(acquaintances_, [&](WorkerId worker) { return !links_.HasPeer(worker); });
  const bool reshaped = std::exchange(revision_, geometry_.revision()) != geometry_.revision();
  const bool had_gaps = has_gaps_;
  if (reshaped) has_gaps_ = HasGaps();
  std::vector<ContainerKey> changed;
  for (const auto& [key, container] : residents.containers()) {
    const auto [entry, is_new] = borders_.try_emplace(key);
    Border& border = entry->second;
    const Box old_box = border.shape.box();
    const std::vector<Border::Side> old_foreign = std::exchange(border.foreign, {});
    if (is_new || reshaped) border = Survey(key);
    AssignWorkers(border);
    if (border.shape.box() != old_box || border.foreign != old_foreign || has_gaps_ != had_gaps) {
      changed.push_back(key);
    }
  }
  return changed;
}

Bounds Borders::HinterlandOf(const Border& border, double range, Sides sides) const {
  const double reach = ReachFromInside(border.container, range) + kContactToleranceMetres;
  if (reach > border.radius) return Bounds().GrownBy(-1);
  const Bounds whole{border.shape.half_size() * -1, border.shape.half_size()};
  const auto& others = sides == Sides::kAll ? border.sides : border.foreign;
  const auto yields = [&](const Border::Side& side) { return YieldsTo(side, border); };
  Bounds bounds =
      std::ranges::any_of(others, yields) ? whole.GrownBy(-range - kContactToleranceMetres) : whole;
  for (const Border::Side& side : others) {
    if (!yields(side)) KeepClear(border.shape.LocalBoundsOf(side.shape).GrownBy(reach), bounds);
  }
  return bounds;
}

std::optional<Borders::Reaches> Borders::ReachesOf(const Border& border, double range) const {
  const auto is_awkward = [&](const Border::Side& side) {
    return side.shape.rotated() || YieldsTo(side, border);
  };
  Reaches reaches{.near = range + hysteresis_, .far = ReachFromInside(border.container, range)};
  if (reaches.far > border.radius || border.shape.rotated() ||
      std::ranges::any_of(border.foreign, is_awkward)) {
    return std::nullopt;
  }
  reaches.deep = border.shape.WorldBounds().GrownBy(-range);
  if (ScopeOf(border.container) == kPublicScope && !grid_.empty()) {
    reaches.in_grid = grid_.bounds().GrownBy(-range);
  }
  return reaches;
}

bool Borders::FindAudience(const Border& border, const Vec3& position, double range, Sides sides,
                           Audience& audience) const {
  if (!IsFinite(position)) return true;
  const double outside = border.shape.DistanceTo(position);
  const bool is_deep = HoldsBall(border.shape, position, range);
  double reach = range + hysteresis_;
  if (!is_deep && !IsInGrid(border.container, position, range)) {
    reach = outside == 0 ? ReachFromInside(border.container, range) : ReachOverGap(outside, range);
  }
  if (outside + reach > border.radius) return false;
  for (const Border::Side& side : sides == Sides::kAll ? border.sides : border.foreign) {
    if (is_deep && YieldsTo(side, border)) continue;
    if (side.shape.DistanceTo(position) <= reach) Include(side.workers, audience);
  }
  return true;
}

Audience Borders::Search(ContainerKey container, const Vec3& position, double range) {
  Audience audience;
  if (!IsFinite(position)) return audience;
  const ScopeKey scope = ScopeOf(container);
  double reach = range + hysteresis_;
  if (!IsInGrid(container, position, range)) {
    const double outside = geometry_.DistanceTo(geometry_.HomeOf(position, scope), position);
    if (outside > kMaxOutsideMetres) return audience;
    reach = ReachOverGap(outside, range);
  }
  near_.clear();
  geometry_.FindNear(position, position, reach, near_, scope);
  for (const ContainerKey other : near_) {
    if (other == container || geometry_.DistanceTo(other, position) > reach) continue;
    Include(WorkersOf(other), audience);
  }
  return audience;
}

}  // namespace tessera::worker
