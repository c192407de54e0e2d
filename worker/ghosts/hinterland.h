// Finds the few rows of a table that are near enough to a border to have an audience.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/ghosts/borders.h"

namespace tessera::worker {

// A part of a container in which nothing has an audience.
class Hinterland {
 public:
  // The border must outlast it.
  Hinterland(const Borders& borders, const Border& border, double range, Borders::Sides sides);

  // The rows that are not in it, in order. One whose position is not finite may be left out. The
  // result is a part of `buffer`.
  std::span<const std::uint32_t> FindOutside(const Table& table,
                                             std::vector<std::uint32_t>& buffer) const;

 private:
  const OrientedBox* shape_;
  bool rotated_;
  // In the shape's frame if that is rotated, and otherwise in the world's.
  Bounds bounds_;
};

}  // namespace tessera::worker
