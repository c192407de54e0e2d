// Which workers could have an entity that is near enough to see a given one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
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

// A part of a container in which nothing has an audience.
class Hinterland {
 public:
  // `bounds` are in the shape's frame.
  Hinterland(const OrientedBox& shape, const Bounds& bounds) : shape_(shape), bounds_(bounds) {}

  // Appends the rows of a table that are not in it.
  void FindOutside(const Table& table, std::vector<std::uint32_t>& rows) const;

 private:
  const OrientedBox& shape_;
  Bounds bounds_;
};

// An entity's `range` is the ghost band plus its extent. A container's own workers are never in the
// audience of its entities, unless for another container's sake.
class Borders {
 public:
  // An entity that is further than this from every box has no audience.
  static constexpr double kMaxOutsideMetres = 1000;

  // Whether to leave out the containers that concern only this worker.
  enum class Sides : std::uint8_t { kForeign, kAll };

  // No entity reaches further from its container than `widest_range`, unless it is a stray.
  Borders(WorkerId self, const Geometry& geometry, Routes& routes, const Links& links,
          double widest_range);

  // Asks for the routes that a container will need once it is open here.
  void WatchAround(ContainerKey container);
  // Catches up with the routes, peers and geometry. Returns the containers whose foreign sides have
  // changed, in ascending order.
  std::vector<ContainerKey> Refresh(const Residents& residents);
  void Clear() { borders_.clear(); }

  // Good until Refresh or Clear.
  const Border& Of(ContainerKey container);
  Hinterland HinterlandOf(const Border& border, double range, Sides sides) const;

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
  bool HasGaps() const;
  double ReachWanted() const { return ReachOverGap(hysteresis_, widest_range_) + hysteresis_; }
  bool IsInGrid(ContainerKey container, const Vec3& position, double range) const;
  // How near to an entity a container must be, if there may be empty space within its range.
  double ReachOverGap(double outside, double range) const;

  const WorkerId self_;
  const Geometry& geometry_;
  Routes& routes_;
  const Links& links_;
  const Grid grid_;
  const double hysteresis_;
  const double widest_range_;

  std::map<ContainerKey, Border> borders_;
  absl::btree_set<WorkerId> acquaintances_;
  std::uint64_t revision_;
  // Whether the public world has a box outside its grid.
  bool has_gaps_;
  std::vector<ContainerKey> near_;  // Kept for its memory.
};

}  // namespace tessera::worker
