#include "worker/sim/anchors.h"

#include <algorithm>
#include <limits>

#include "common/geometry/oriented_box.h"
#include "common/vectors.h"

namespace tessera::worker {
namespace {

bool KeepsLoaded(const Table& table) {
  return table.layout().kind != nullptr && table.layout().kind->keeps_loaded;
}

// An anchor that waits to cross can be far away, and asks for its own destination.
Bounds BoundsOfAnchors(const OpenContainer& container, const Box& box) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Bounds bounds{{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};
  const double reach_squared = LengthSquared(box.size);
  container.contents.ForEachTable([&](const Table& table) {
    if (!table.is_awake() || !KeepsLoaded(table)) return;
    for (const Vec3& local : table.positions()) {
      const Vec3 position = table.floor().ToWorld(local);
      if (!IsFinite(position) || LengthSquared(position - box.center) > reach_squared) continue;
      bounds.low = {std::min(bounds.low.x, position.x), std::min(bounds.low.y, position.y),
                    std::min(bounds.low.z, position.z)};
      bounds.high = {std::max(bounds.high.x, position.x), std::max(bounds.high.y, position.y),
                     std::max(bounds.high.z, position.z)};
    }
  });
  return bounds;
}

void WantCellsAround(const OpenContainer& container, const Geometry& geometry,
                     Surroundings& surroundings) {
  const Bounds anchors = BoundsOfAnchors(container, geometry.WholeBoxOf(container.key));
  if (!IsFinite(anchors.low)) return;
  const Vec3 cell = ToVec3(geometry.spec().grid().cell_size());
  const double margin =
      std::max(geometry.spec().ghost_band_margin(), std::min({cell.x, cell.y, cell.z}) / 4);
  std::vector<ContainerKey> near;
  geometry.FindNear(anchors.low, anchors.high, margin, near);
  for (const ContainerKey key : near) surroundings.Want(geometry.WholeOf(key));
}

}  // namespace

bool HasAnchor(const OpenContainer& container) {
  bool found = false;
  container.contents.ForEachTable([&](const Table& table) {
    found |= table.is_awake() && KeepsLoaded(table) && !table.empty();
  });
  return found;
}

void WantAnchored(Residents& residents, const Geometry& geometry, Surroundings& surroundings) {
  const bool unbounded = geometry.spec().grid().unbounded();
  for (const auto& [key, container] : residents.containers()) {
    if (!unbounded && !IsOnDemand(key)) continue;
    const bool has_anchor = HasAnchor(*container);
    const ContainerKey whole = geometry.WholeOf(key);
    // What is left in a former part has to go somewhere.
    container->anchored = has_anchor || !IsOnDemand(whole) || !geometry.Contains(key);
    if (!has_anchor) continue;
    surroundings.Want(whole);
    if (unbounded && ScopeOf(key) == kPublicScope) {
      WantCellsAround(*container, geometry, surroundings);
    }
  }
}

Tick FirstAlarmIn(const OpenContainer& container) {
  std::uint64_t first = 0;
  container.contents.ForEachTable([&](const Table& table) {
    if (table.presence() != v1::PRESENCE_ASLEEP || !KeepsLoaded(table)) return;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const v1::Traits* traits = table.TraitsAt(row);
      const std::uint64_t due = traits == nullptr ? 0 : traits->alarm().tick();
      if (due != 0 && (first == 0 || due < first)) first = due;
    }
  });
  return Tick{first};
}

}  // namespace tessera::worker
