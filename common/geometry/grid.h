// The arithmetic of a grid of cells.
#pragma once

#include <cstddef>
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

// Cells are indexed with x running fastest, then y, then z. An empty spec gives a grid of no cells.
class Grid {
 public:
  explicit Grid(const v1::GridSpec& spec);

  static std::string IdOf(const Cell& cell);

  std::size_t size() const { return size_; }
  const Bounds& bounds() const { return bounds_; }

  Cell CellOf(ContainerKey index) const;
  ContainerKey IndexOf(const Cell& cell) const;
  Box BoxOf(const Cell& cell) const;
  std::optional<ContainerKey> Find(std::string_view id) const;

  bool Holds(const Vec3& position) const { return Overlaps({position, position}); }
  // A face between two cells belongs to the higher one. The grid must have cells.
  Cell NearestCell(const Vec3& position) const;
  // In ascending order.
  void AppendOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const;

 private:
  bool Overlaps(const Bounds& bounds) const;

  Vec3 cell_size_;
  Cell counts_;
  std::size_t size_;
  Bounds bounds_;
};

}  // namespace tessera
