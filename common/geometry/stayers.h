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
    const Groups groups = columns_[ColumnOf(local.x)] & rows_[RowOf(local.z)];
    return groups != 0 && MayHoldAmong(groups, position);
  }

 private:
  // The host's floor plan is cut into columns and into rows, and each strip knows which intruders
  // reach into it. Intruder i has bit i % kGroups.
  using Groups = std::uint16_t;
  static constexpr int kGroups = 16;
  static constexpr int kStrips = 128;

  int ColumnOf(double x) const { return static_cast<int>(x * columns_per_metre_ + kStrips / 2.0); }
  int RowOf(double z) const { return static_cast<int>(z * rows_per_metre_ + kStrips / 2.0); }
  bool MayHoldAmong(Groups groups, const Vec3& position) const;

  double columns_per_metre_;
  double rows_per_metre_;
  std::array<Groups, kStrips> columns_{};
  std::array<Groups, kStrips> rows_{};
  std::vector<const OrientedBox*> intruders_;
};

// The first row from `row` on that is outside `host` or may be in one of its intruders. These come
// in two sets, each null if empty. Returns positions.size() if all of them certainly stay.
std::size_t SkipStayers(const OrientedBox& host, const Intruders* some, const Intruders* others,
                        std::span<const Vec3> positions, std::size_t row);

}  // namespace tessera
