#include "worker/ghosts/borders.h"

#include <array>
#include <limits>
#include <utility>

#include "tessera/v1/world.pb.h"

// An entity that looks about it is at most the hysteresis further from its own container than from
// the nearest one. Inside any box that makes it at most the hysteresis from its own, and so what it
// sees is within `range` plus the hysteresis of that container. In a gap between boxes it may be as
// far from its own as the seen entity is from the nearest, plus `range` and the hysteresis.

namespace tessera::worker {
namespace {

constexpr std::array kAxes = {&Vec3::x, &Vec3::y, &Vec3::z};

// A border lists the containers within so many of its own sizes. Entities that reach further are
// rare, and are searched for one by one.
constexpr double kMostSizesAround = 8;

bool Holds(const Bounds& bounds, const Vec3& point) {
  return point.x > bounds.low.x && point.x < bounds.high.x && point.z > bounds.low.z &&
         point.z < bounds.high.z && point.y > bounds.low.y && point.y < bounds.high.y;
}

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

void Hinterland::FindOutside(const Table& table, std::vector<std::uint32_t>& rows) const {
  const std::span<const Vec3> positions = table.positions();
  const auto scan = [&](const Bounds bounds, auto to_frame) {
    for (std::uint32_t row = 0; row < positions.size(); ++row) {
      if (Holds(bounds, to_frame(positions[row]))) continue;
      rows.push_back(row);
      // The caller is about to read these.
      __builtin_prefetch(&table.ids()[row]);
      __builtin_prefetch(&table.hops()[row]);
    }
  };
  if (table.floor().is_ground() && !shape_.rotated()) {
    const Vec3& center = shape_.box().center;
    scan({center + bounds_.low, center + bounds_.high},
         [](const Vec3& position) -> const Vec3& { return position; });
  } else {
    scan(bounds_,
         [&](const Vec3& position) { return shape_.ToLocal(table.floor().ToWorld(position)); });
  }
}

Borders::Borders(WorkerId self, const Geometry& geometry, Routes& routes, const Links& links,
                 double widest_range)
    : self_(self),
      geometry_(geometry),
      routes_(routes),
      links_(links),
      grid_(geometry.spec().grid()),
      hysteresis_(geometry.spec().handover_hysteresis()),
      widest_range_(widest_range),
      revision_(geometry.revision()),
      has_gaps_(HasGaps()) {}

bool Borders::HasGaps() const {
  std::vector<ContainerKey> boxes = geometry_.RuntimeContainers();
  for (std::size_t index = 0; index < geometry_.size(); ++index) {
    if (!geometry_.IsCell(ContainerKey{index})) boxes.push_back(ContainerKey{index});
  }
  return std::ranges::any_of(boxes, [&](ContainerKey box) {
    const Bounds bounds = OrientedBox(geometry_.WholeBoxOf(box)).WorldBounds();
    return !grid_.Holds(bounds.low) || !grid_.Holds(bounds.high);
  });
}

bool Borders::IsInGrid(ContainerKey container, const Vec3& position, double range) const {
  return ScopeOf(container) == kPublicScope && !grid_.empty() &&
         Holds(grid_.bounds().GrownBy(-range), position);
}

double Borders::ReachOverGap(double outside, double range) const {
  return outside + 2 * range + hysteresis_;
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
  if (!geometry_.Contains(container) || TypeOf(container) == ContainerType::kPlaceless) {
    return border;
  }
  border.shape = OrientedBox(geometry_.BoxOf(container));
  border.whole_volume = OrientedBox(geometry_.WholeBoxOf(container)).volume();
  border.radius = std::min(ReachWanted(), kMostSizesAround * Length(border.shape.box().size));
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
    border.quiet = border.foreign.empty() && !has_gaps_ && border.radius == ReachWanted();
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
  if (reshaped) has_gaps_ = HasGaps();
  std::vector<ContainerKey> changed;
  for (const auto& [key, container] : residents.containers()) {
    const auto [entry, is_new] = borders_.try_emplace(key);
    Border& border = entry->second;
    const Box old_box = border.shape.box();
    const std::vector<Border::Side> old_foreign = std::exchange(border.foreign, {});
    if (is_new || reshaped) border = Survey(key);
    AssignWorkers(border);
    if (border.shape.box() != old_box || border.foreign != old_foreign) changed.push_back(key);
  }
  return changed;
}

Hinterland Borders::HinterlandOf(const Border& border, double range, Sides sides) const {
  const double reach = ReachOverGap(0, range);
  if (reach > border.radius) return {border.shape, Bounds()};
  const Bounds whole{border.shape.half_size() * -1, border.shape.half_size()};
  const auto& others = sides == Sides::kAll ? border.sides : border.foreign;
  const auto yields = [&](const Border::Side& side) { return YieldsTo(side, border); };
  Bounds bounds = std::ranges::any_of(others, yields) ? whole.GrownBy(-range) : whole;
  for (const Border::Side& side : others) {
    if (!yields(side)) KeepClear(border.shape.LocalBoundsOf(side.shape).GrownBy(reach), bounds);
  }
  return {border.shape, bounds};
}

bool Borders::FindAudience(const Border& border, const Vec3& position, double range, Sides sides,
                           Audience& audience) const {
  if (!IsFinite(position)) return true;
  const double outside = border.shape.DistanceTo(position);
  const bool is_deep = HoldsBall(border.shape, position, range);
  const double reach = is_deep || IsInGrid(border.container, position, range)
                           ? range + hysteresis_
                           : ReachOverGap(outside, range);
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
