// Entities that lie still, searchable by position, at no cost until one comes or goes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "common/time.h"
#include "tessera/internal/neighbours.h"
#include "worker/sim/lattice.h"

namespace tessera::worker {

// The first query with a radius of a new magnitude builds a grid for it, which is then kept up to
// date.
class StillIndex {
 public:
  using Slot = std::uint32_t;

  explicit StillIndex(std::function<Duration()> clock);
  ~StillIndex();

  // The position is finite. The state is copied.
  Slot Add(EntityId id, const Vec3& position, std::span<const std::byte> state);
  void Remove(Slot slot);
  bool empty() const { return free_.size() == entries_.size(); }

  // Fills at most eight of `cells`, as NeighbourIndex does. They are good until Add or Remove.
  std::size_t FindCandidates(const Vec3& center, double radius,
                             std::span<internal::CandidateCell> cells);

  // The level of the lattice that serves a radius. Only every second one is used, to save memory.
  static int LevelFor(double radius) { return Lattice::LevelFor(radius) | 1; }

  // All the time that has gone on building grids.
  Duration build_time() const { return build_time_; }

 private:
  class Grid;

  struct Entry {
    Vec3 position;
    EntityId id{};
    // Null in a free slot.
    std::unique_ptr<std::byte[]> state;
  };

  const Grid& GridFor(double radius);

  std::function<Duration()> clock_;
  std::vector<Entry> entries_;
  std::vector<Slot> free_;
  std::array<std::unique_ptr<Grid>, Lattice::kLevels> grids_;
  Duration build_time_{};

  // Queries in a row mostly have the same radius.
  double last_radius_ = 0;
  const Grid* last_grid_ = nullptr;
};

}  // namespace tessera::worker
