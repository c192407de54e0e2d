// The arithmetic of a grid of cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/geometry/geometry.h"
#include "common/geometry/oriented_box.h"

namespace tessera {

namespace v1 {
class GridSpec;
}

// Cells are keyed with x running fastest, then y, then z. An empty spec gives a grid of no cells.
// An unbounded grid is one with as many cells as a key can tell apart, and its origin in the
// middle.
class Grid {
 public:
  // The most cells of an unbounded grid that one search finds.
  static constexpr std::uint64_t kMostCellsFound = 65'536;

  explicit Grid(const v1::GridSpec& spec);

  static std::string NameOf(const Cell& cell);

  bool unbounded() const { return unbounded_; }
  bool empty() const { return cells_ == 0; }
  // How many cells are authored, which those of an unbounded grid are not.
  std::size_t size() const { return unbounded_ ? 0 : cells_; }
  const Bounds& bounds() const { return bounds_; }
  double cell_volume() const { return cell_size_.x * cell_size_.y * cell_size_.z; }

  bool Contains(ContainerKey key) const { return Raw(key) - first_key_ < cells_; }
  Cell CellOf(ContainerKey key) const;
  ContainerKey KeyOf(const Cell& cell) const;
  Box BoxOf(const Cell& cell) const;
  std::optional<ContainerKey> Find(std::string_view name) const;

  bool Holds(const Vec3& position) const { return Overlaps({position, position}); }
  // A face between two cells belongs to the higher one. The grid must have cells.
  Cell NearestCell(const Vec3& position) const;
  std::uint64_t CountOverlapping(const Bounds& bounds) const;
  // In ascending order. Past kMostCellsFound, those around the middle of the bounds.
  void AppendOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const;

 private:
  bool Overlaps(const Bounds& bounds) const;

  bool unbounded_;
  Vec3 origin_;
  Vec3 cell_size_;
  Cell counts_;
  Cell first_;
  std::uint64_t cells_;
  std::uint64_t first_key_;
  Bounds bounds_;
};

}  // namespace tessera
