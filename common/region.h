// The cubes in which clients see the world, and the columns of them that gateways subscribe to.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "common/ids.h"
#include "tessera/vec3.h"

namespace tessera {

inline constexpr double kMinRegionSize = 4;
inline constexpr double kMaxRegionSize = 1e6;
inline constexpr double kMaxRadiusInRegions = 6;
// Nothing is shown that is farther from the origin along an axis.
inline constexpr double kMaxShownMetres = 1e9;
// Most of the cubes around a viewpoint are sky or rock. By the column, those cost nothing.
inline constexpr int kRegionsInColumn = 16;
// For one gateway.
inline constexpr std::size_t kMaxSubscribedColumns = std::size_t{1} << 18;

// Riders are seen with their carrier, so the view of one that is this far from its carrier's centre
// has to reach that, with some to spare.
inline double RadiusToSeeCarrier(double distance) { return std::ceil(1.25 * distance); }

// Counted from the one at the origin.
template <typename Tag>
struct GridKey {
  ScopeKey scope{};
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t z = 0;

  friend auto operator<=>(const GridKey&, const GridKey&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const GridKey& key) {
    return Hash::combine(std::move(hash), key.scope, key.x, key.y, key.z);
  }
};

using RegionKey = GridKey<struct RegionTag>;
using ColumnKey = GridKey<struct ColumnTag>;

inline ColumnKey ColumnOf(const RegionKey& region) {
  const double y = std::floor(static_cast<double>(region.y) / kRegionsInColumn + 0.5);
  return {region.scope, region.x, static_cast<std::int32_t>(y), region.z};
}

// Region 0, 0, 0 is centred on the origin, so a flat world lies in the middle of one layer.
class RegionGrid {
 public:
  explicit RegionGrid(double size)
      : size_(size > kMinRegionSize ? std::min(size, kMaxRegionSize) : kMinRegionSize) {}

  double size() const { return size_; }
  // An entity stays in its region until it is this far outside.
  double hysteresis() const { return size_ / 32; }

  static bool IsShown(const Vec3& position) { return IsWithin(position, kMaxShownMetres); }

  std::optional<RegionKey> RegionOf(ScopeKey scope, const Vec3& position) const {
    if (!IsShown(position)) return std::nullopt;
    return RegionKey{scope, IndexOf(position.x), IndexOf(position.y), IndexOf(position.z)};
  }

  Vec3 CenterOf(const RegionKey& key) const {
    return {key.x * size_, key.y * size_, key.z * size_};
  }

  bool Keeps(const RegionKey& key, ScopeKey scope, const Vec3& position) const {
    return key.scope == scope && IsWithin(position - CenterOf(key), size_ / 2 + hysteresis());
  }

  // Whether one of its entities can be within `reach` of the position.
  bool Reaches(const Vec3& position, double reach, const RegionKey& key) const {
    return GapSquared(position - CenterOf(key), size_) <= reach * reach;
  }

  bool Reaches(const Vec3& position, double reach, const ColumnKey& key) const {
    const double height = kRegionsInColumn * size_;
    const Vec3 center{key.x * size_, key.y * height - size_ / 2, key.z * size_};
    return GapSquared(position - center, height) <= reach * reach;
  }

  // Calls `visit(ColumnKey)` for each that a position which is shown reaches.
  template <typename Visit>
  void ForEachColumnAround(ScopeKey scope, const Vec3& position, double reach, Visit visit) const {
    const auto corner = [&](double by) {
      return ColumnOf(
          {scope, IndexOf(position.x + by), IndexOf(position.y + by), IndexOf(position.z + by)});
    };
    const ColumnKey low = corner(-reach - hysteresis());
    const ColumnKey high = corner(reach + hysteresis());
    for (ColumnKey key = low; key.x <= high.x; ++key.x) {
      for (key.y = low.y; key.y <= high.y; ++key.y) {
        for (key.z = low.z; key.z <= high.z; ++key.z) {
          if (Reaches(position, reach, key)) visit(key);
        }
      }
    }
  }

 private:
  static bool IsWithin(const Vec3& offset, double reach) {
    return std::abs(offset.x) <= reach && std::abs(offset.y) <= reach &&
           std::abs(offset.z) <= reach;
  }

  double GapSquared(const Vec3& from_center, double height) const {
    const auto gap = [&](double along, double extent) {
      return std::max(0.0, std::abs(along) - extent / 2 - hysteresis());
    };
    return LengthSquared(
        {gap(from_center.x, size_), gap(from_center.y, height), gap(from_center.z, size_)});
  }

  // Of a coordinate that is not far beyond kMaxShownMetres.
  std::int32_t IndexOf(double coordinate) const {
    return static_cast<std::int32_t>(std::floor(coordinate / size_ + 0.5));
  }

  double size_;
};

}  // namespace tessera
