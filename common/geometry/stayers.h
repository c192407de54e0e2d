// The quick test that spares most entities a search for their home.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/geometry/oriented_box.h"

namespace tessera {

// The smaller containers that touch a container, and so can take entities from inside it.
class Intruders {
 public:
  // The intruders must outlive this.
  Intruders(const OrientedBox& host, std::vector<const OrientedBox*> intruders);

  // False only if no intruder holds `position`, which is in the host and is `local` in its frame.
  bool MayHold(const Vec3& position, const Vec3& local) const {
    const bool covered = ((covered_[RowOf(local.z)] >> ColumnOf(local.x)) & 1U) != 0;
    return covered && MayHoldInCoveredTile(position);
  }

 private:
  // The host's floor plan is cut into kTiles by kTiles tiles, with a bit for each.
  static constexpr int kTiles = 32;

  int ColumnOf(double x) const { return static_cast<int>(x * columns_per_metre_ + kTiles / 2.0); }
  int RowOf(double z) const { return static_cast<int>(z * rows_per_metre_ + kTiles / 2.0); }
  bool MayHoldInCoveredTile(const Vec3& position) const;

  double columns_per_metre_;
  double rows_per_metre_;
  std::array<std::uint32_t, kTiles> covered_{};
  std::vector<const OrientedBox*> intruders_;
};

// The first row from `row` on that is outside `host` or may be in one of `intruders`, which is null
// if there are none. Returns positions.size() if all of them certainly stay.
std::size_t SkipStayers(const OrientedBox& host, const Intruders* intruders,
                        std::span<const Vec3> positions, std::size_t row);

}  // namespace tessera
