// The cubes by which gateways subscribe to the world.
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

inline constexpr double kDefaultRegionSize = 64;
inline constexpr double kMinRegionSize = 4;
inline constexpr double kMaxRegionSize = 4096;
// Nothing is shown that is farther from the origin along an axis.
inline constexpr double kMaxShownMetres = 1e9;
// For one gateway.
inline constexpr std::size_t kMaxSubscribedRegions = std::size_t{1} << 19;

struct RegionKey {
  ScopeKey scope{};
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t z = 0;

  friend auto operator<=>(const RegionKey&, const RegionKey&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const RegionKey& key) {
    return Hash::combine(std::move(hash), key.scope, key.x, key.y, key.z);
  }
};

// Region 0, 0, 0 is centred on the origin, so a flat world lies in the middle of one layer.
class RegionGrid {
 public:
  // 0 for the default.
  explicit RegionGrid(double size)
      : size_(size > 0 ? std::clamp(size, kMinRegionSize, kMaxRegionSize) : kDefaultRegionSize) {}

  double size() const { return size_; }
  // An entity stays in its region until it is this far outside.
  double hysteresis() const { return size_ / 32; }

  std::optional<RegionKey> RegionOf(ScopeKey scope, const Vec3& position) const {
    if (!IsWithin(position, kMaxShownMetres)) return std::nullopt;
    return RegionKey{scope, IndexOf(position.x), IndexOf(position.y), IndexOf(position.z)};
  }

  Vec3 CenterOf(const RegionKey& key) const {
    return {key.x * size_, key.y * size_, key.z * size_};
  }

  bool Keeps(const RegionKey& key, ScopeKey scope, const Vec3& position) const {
    return key.scope == scope && IsWithin(position - CenterOf(key), size_ / 2 + hysteresis());
  }

  // To the nearest place where one of the region's entities can be.
  double DistanceTo(const RegionKey& key, const Vec3& position) const {
    const Vec3 offset = position - CenterOf(key);
    const auto gap = [&](double along) {
      return std::max(0.0, std::abs(along) - size_ / 2 - hysteresis());
    };
    return Length({gap(offset.x), gap(offset.y), gap(offset.z)});
  }

 private:
  static bool IsWithin(const Vec3& offset, double reach) {
    return std::abs(offset.x) <= reach && std::abs(offset.y) <= reach &&
           std::abs(offset.z) <= reach;
  }

  std::int32_t IndexOf(double coordinate) const {
    return static_cast<std::int32_t>(std::floor(coordinate / size_ + 0.5));
  }

  double size_;
};

}  // namespace tessera
