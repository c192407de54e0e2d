// The cubic cells into which a spatial index sorts positions.
#pragma once

#include <bit>
#include <cstdint>

namespace tessera::worker {

// Widths are powers of two from a quarter of a metre up; the last level is one endless cell.
class Lattice {
 public:
  static constexpr int kLevels = 24;

  // The cells that a sphere touches along one axis.
  struct Reach {
    std::uint64_t own;
    std::uint64_t other;

    bool has_other() const { return other != own; }
  };

  explicit Lattice(int level) : cells_per_metre_(level == kLevels - 1 ? 0 : 1 / WidthAt(level)) {}

  // Cells are strictly wider than the sphere, with a margin for rounding, so that it never touches
  // three in a row.
  static double LargestRadiusAt(int level) { return WidthAt(level) / 2.001; }

  static int LevelFor(double radius) {
    int level = 0;
    while (level < kLevels - 1 && LargestRadiusAt(level) < radius) ++level;
    return level;
  }

  // Adding this constant leaves the nearest whole number in the mantissa's low bits, with no
  // conversion to overflow. Rounding also puts a flat world at y = 0 in the middle of one layer.
  std::uint64_t CellOf(double coordinate) const {
    return std::bit_cast<std::uint64_t>(coordinate * cells_per_metre_ + 0x1.8p52);
  }

  Reach ReachOf(double coordinate, double radius) const {
    const std::uint64_t own = CellOf(coordinate);
    if (cells_per_metre_ == 0) return {own, own};
    const std::uint64_t above = CellOf(coordinate + radius) != own ? 1 : 0;
    const std::uint64_t below = CellOf(coordinate - radius) != own ? 1 : 0;
    return {own, own + above - below};
  }

 private:
  static double WidthAt(int level) { return 0.25 * (1 << level); }

  double cells_per_metre_;
};

}  // namespace tessera::worker
