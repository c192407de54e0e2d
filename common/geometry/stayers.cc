#include "common/geometry/stayers.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tessera {
namespace {

// Past this many, a search of the index is quicker than trying each intruder.
constexpr std::size_t kMostIntrudersToTry = 128;

// A template, so that the loop for a plain cell holds nothing but three comparisons.
template <bool kRotated, typename... Sets>
std::size_t SkipInFrame(const OrientedBox& host, std::span<const Vec3> positions, std::size_t row,
                        const Sets&... intruders) {
  const Vec3 center = host.box().center;
  const Vec3 half_size = host.half_size();
  for (; row < positions.size(); ++row) {
    const Vec3& position = positions[row];
    const Vec3 local = kRotated ? host.ToLocal(position) : position - center;
    if (!IsWithin(local, half_size)) break;
    if ((intruders.MayHold(position, local) || ...)) break;
  }
  return row;
}

template <typename... Sets>
std::size_t Skip(const OrientedBox& host, std::span<const Vec3> positions, std::size_t row,
                 const Sets&... intruders) {
  return host.rotated() ? SkipInFrame<true>(host, positions, row, intruders...)
                        : SkipInFrame<false>(host, positions, row, intruders...);
}

}  // namespace

// The strips overhang the host a little, so that its far faces still fall in the last strip.
Intruders::Intruders(const OrientedBox& host, std::vector<const OrientedBox*> intruders)
    : columns_per_metre_((kStrips - 0.01) / host.box().size.x),
      rows_per_metre_((kStrips - 0.01) / host.box().size.z),
      intruders_(std::move(intruders)) {
  const Vec3 half = host.half_size();
  for (std::size_t index = 0; index < intruders_.size(); ++index) {
    const Bounds shadow = host.LocalBoundsOf(*intruders_[index]).GrownBy(kContactToleranceMetres);
    const int first_column = ColumnOf(std::clamp(shadow.low.x, -half.x, half.x));
    const int last_column = ColumnOf(std::clamp(shadow.high.x, -half.x, half.x));
    const int first_row = RowOf(std::clamp(shadow.low.z, -half.z, half.z));
    const int last_row = RowOf(std::clamp(shadow.high.z, -half.z, half.z));
    const auto group = static_cast<Groups>(1U << (index % kGroups));
    for (int column = first_column; column <= last_column; ++column) columns_[column] |= group;
    for (int row = first_row; row <= last_row; ++row) rows_[row] |= group;
  }
}

bool Intruders::MayHoldAmong(Groups groups, const Vec3& position) const {
  if (intruders_.size() > kMostIntrudersToTry) return true;
  for (; groups != 0; groups &= groups - 1) {
    for (std::size_t index = std::countr_zero(groups); index < intruders_.size();
         index += kGroups) {
      if (intruders_[index]->Holds(position)) return true;
    }
  }
  return false;
}

std::size_t SkipStayers(const OrientedBox& host, const Intruders* some, const Intruders* others,
                        std::span<const Vec3> positions, std::size_t row) {
  if (some == nullptr) std::swap(some, others);
  if (some == nullptr) return Skip(host, positions, row);
  if (others == nullptr) return Skip(host, positions, row, *some);
  return Skip(host, positions, row, *some, *others);
}

}  // namespace tessera
