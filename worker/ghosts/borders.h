// Which workers could have an entity that is near enough to see a given one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/inlined_vector.h"
#include "common/geometry/grid.h"
#include "worker/core/routes.h"
#include "worker/seams/links.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

// Each at most once. It may include this worker.
using Audience = absl::InlinedVector<WorkerId, 4>;

// Its surface is outside.
inline bool Holds(const Bounds& bounds, const Vec3& point) {
  return point.x > bounds.low.x && point.x < bounds.high.x && point.z > bounds.low.z &&
         point.z < bounds.high.z && point.y > bounds.low.y && point.y < bounds.high.y;
}

inline bool Includes(const Audience& audience, WorkerId worker) {
  return std::ranges::find(audience, worker) != audience.end();
}

inline void Include(const Audience& more, Audience& audience) {
  for (const WorkerId worker : more) {
    if (!Includes(audience, worker)) audience.push_back(worker);
  }
}

inline void Exclude(WorkerId worker, Audience& audience) {
  audience.erase(std::remove(audience.begin(), audience.end(), worker), audience.end());
}

// The surroundings of one open container.
struct Border {
  struct Side {
    ContainerKey container;
    OrientedBox shape;
    double whole_volume = 0;
    // Its owner, and its next.
    Audience workers;

    friend bool operator==(const Side& a, const Side& b) {
      return a.shape.box() == b.shape.box() && a.workers == b.workers;
    }
  };

  ContainerKey container{};
  OrientedBox shape{Box()};
  // Where containers overlap, the smaller whole has the entities, however it is split.
  double whole_volume = 0;
  // `sides` has every other container this near. Negative if it has been removed.
  double radius = -1;
  std::vector<Side> sides;
  // Those of them that concern another worker.
  std::vector<Side> foreign;
  // None of its entities has an audience, apart from strays.
  bool quiet = false;
};

// An entity's `range` is the ghost band plus its extent. A container's own workers are never in the
// audience of its entities, unless for another container's sake.
class Borders {
 public:
  // An entity that is further than this from every box has no audience.
  static constexpr double kMaxOutsideMetres = 1000;

  // Whether to leave out the containers that concern only this worker.
  enum class Sides : std::uint8_t { kForeign, kAll };

  // `ranges` are how far each sort of entity reaches from its container, unless it is a stray.
  Borders(WorkerId self, const Geometry& geometry, Routes& routes, const Links& links,
          std::vector<double> ranges);

  // Asks for the routes that a container will need once it is open here.
  void WatchAround(ContainerKey container);
  // Catches up with the routes, peers and geometry. Returns the containers whose audiences may have
  // changed, in ascending order.
  std::vector<ContainerKey> Refresh(const Residents& residents);
  void Clear() { borders_.clear(); }

  // Good until Refresh or Clear.
  const Border& Of(ContainerKey container);
  // A part of the container in which nothing has an audience, surface included, in the frame of its
  // shape.
  Bounds HinterlandOf(const Border& border, double range, Sides sides) const;

  // For an entity inside its container's box, FindAudience comes down to this: a side counts if it
  // is within `near`, or within `far` if the entity is neither `deep` in the box nor `in_grid`.
  struct Reaches {
    double near = 0;
    double far = 0;
    Bounds deep;
    Bounds in_grid;
  };
  // Nothing unless that is so, and the box and the foreign sides are all aligned with the axes.
  std::optional<Reaches> ReachesOf(const Border& border, double range) const;

  // Adds to `audience`. False if the entity reaches beyond the border's radius: then Search.
  bool FindAudience(const Border& border, const Vec3& position, double range, Sides sides,
                    Audience& audience) const;
  // Slower, and for any entity, even in a container of another worker.
  Audience Search(ContainerKey container, const Vec3& position, double range);
  Audience WorkersOf(ContainerKey container);
  // The peers that have been in any border or audience.
  const absl::btree_set<WorkerId>& acquaintances() const { return acquaintances_; }

 private:
  Border Survey(ContainerKey container);
  void AssignWorkers(Border& border);
  bool IsForeign(const Audience& workers) const;
  bool LeavesGrid(ContainerKey container) const;
  bool AuthoredBoxLeavesGrid() const;
  bool HasGaps() const;
  double RadiusFor(double range) const { return ReachOverGap(hysteresis_, range) + hysteresis_; }
  double RadiusAround(const Border& border) const;
  bool IsInGrid(ContainerKey container, const Vec3& position, double range) const;
  // How near to an entity a container must be, if there may be empty space within its range.
  double ReachOverGap(double outside, double range) const;
  // The same, for an entity inside its container's box.
  double ReachFromInside(ContainerKey container, double range) const;

  const WorkerId self_;
  const Geometry& geometry_;
  Routes& routes_;
  const Links& links_;
  const Grid grid_;
  const double hysteresis_;
  // In ascending order, and never empty.
  const std::vector<double> ranges_;

  std::map<ContainerKey, Border> borders_;
  absl::btree_set<WorkerId> acquaintances_;
  std::uint64_t revision_;
  // Whether the public world has a box outside its grid.
  const bool has_authored_gaps_;
  bool has_gaps_;
  std::vector<ContainerKey> near_;  // Kept for its memory.
};

}  // namespace tessera::worker
