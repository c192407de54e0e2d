// Reads the [[placement]] tables of a world file.
#pragma once

#include <cstddef>
#include <span>

#include "common/config/settings.h"
#include "common/geometry/geometry.h"
#include "tessera/v1/world.pb.h"

namespace tessera {

inline constexpr std::size_t kMaxPlacedContainers = 10'000;

// One table, whose containers it does not look up.
absl::Status ReadPlacementRule(Section& table, v1::PlacementRule& rule);

// `geometry` is the same file's.
absl::Status ReadPlacements(std::span<Section> tables, const Geometry& geometry,
                            v1::WorldConfig& config);

}  // namespace tessera
