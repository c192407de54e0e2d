// One kind's entities as they were when the tick began, searchable by position.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "common/time.h"
#include "tessera/internal/runtime.h"
#include "worker/sim/lattice.h"
#include "worker/sim/sighting.h"

namespace tessera::worker {

// The entities are copied, since the game overwrites them as the tick goes on. They are sorted
// into a hashed grid only when a query comes, with cells that suit its radius, so that neither a
// dense crowd nor a vast, empty world makes a query look at much more than it finds.
class NeighbourIndex {
 public:
  explicit NeighbourIndex(std::function<Duration()> clock);
  NeighbourIndex(NeighbourIndex&&) noexcept;
  ~NeighbourIndex();

  // Each tick begins with Clear, and then Add for each container in ascending order.
  void Clear();
  void Add(const Table& table);
  void Add(const GhostColumns& ghosts);
  bool empty() const { return ids_.empty(); }

  // See internal::NeighbourSource. The centre is finite, and the radius is not negative. The cells
  // are good until Clear.
  std::size_t FindCandidates(const Vec3& center, double radius, internal::CandidateCells& cells);

  // The time spent on building grids since Clear.
  Duration build_time() const { return build_time_; }

 private:
  class Grid;

  const Grid& GridFor(double radius);

  std::function<Duration()> clock_;
  std::size_t state_size_ = 0;
  std::vector<EntityId> ids_;
  std::vector<Vec3> positions_;
  std::vector<std::byte> states_;
  std::array<std::unique_ptr<Grid>, Lattice::kLevels> grids_;
  Duration build_time_{};

  // Queries in a row mostly have the same radius.
  double last_radius_ = 0;
  const Grid* last_grid_ = nullptr;
};

}  // namespace tessera::worker
