#include "worker/ghosts/hinterland.h"

#include <bit>
#include <functional>

namespace tessera::worker {
namespace {

using DoublePair = double __attribute__((vector_size(16)));
using BitsPair = std::uint64_t __attribute__((vector_size(16)));

// This runs for every entity of a container at a seam. It takes two coordinates at a time, by the
// signs of their distances from the faces, and has no branch to mispredict.
template <typename ToFrame>
std::size_t ListOutside(const Bounds& bounds, std::span<const Vec3> positions, ToFrame to_frame,
                        std::uint32_t* rows) {
  const DoublePair low_xy{bounds.low.x, bounds.low.y};
  const DoublePair high_xy{bounds.high.x, bounds.high.y};
  const DoublePair low_yz{bounds.low.y, bounds.low.z};
  const DoublePair high_yz{bounds.high.y, bounds.high.z};
  std::size_t count = 0;
  for (std::size_t row = 0; row < positions.size(); ++row) {
    const Vec3& position = to_frame(positions[row]);
    const DoublePair xy{position.x, position.y};
    const DoublePair yz{position.y, position.z};
    const BitsPair signs =
        std::bit_cast<BitsPair>(xy - low_xy) | std::bit_cast<BitsPair>(high_xy - xy) |
        std::bit_cast<BitsPair>(yz - low_yz) | std::bit_cast<BitsPair>(high_yz - yz);
    rows[count] = static_cast<std::uint32_t>(row);
    count += (signs[0] | signs[1]) >> 63;
  }
  return count;
}

}  // namespace

Hinterland::Hinterland(const Borders& borders, const Border& border, double range,
                       Borders::Sides sides)
    : shape_(&border.shape),
      rotated_(border.shape.rotated()),
      bounds_(borders.HinterlandOf(border, range, sides)) {
  if (rotated_) return;
  const Vec3& center = shape_->box().center;
  bounds_ = {center + bounds_.low, center + bounds_.high};
}

std::span<const std::uint32_t> Hinterland::FindOutside(const Table& table,
                                                       std::vector<std::uint32_t>& buffer) const {
  if (buffer.size() < table.size()) buffer.resize(table.size());
  const auto list = [&](auto to_frame) {
    return std::span(buffer).first(
        ListOutside(bounds_, table.positions(), to_frame, buffer.data()));
  };
  if (table.floor().is_ground() && !rotated_) {
    return list(std::identity());
  }
  return list([&](const Vec3& local) {
    const Vec3 position = table.floor().ToWorld(local);
    return rotated_ ? shape_->ToLocal(position) : position;
  });
}

}  // namespace tessera::worker
