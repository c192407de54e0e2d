// Limits that both a game and the mesh around it keep to.
#pragma once

#include <cstddef>

namespace tessera {

// Spawns are refused beyond this. An entity takes 40 bytes and its state.
inline constexpr std::size_t kMaxContainerBytes = std::size_t{128} * 1024 * 1024;

// The longest that a worker can hold a container in place by one request.
inline constexpr double kMaxHoldSeconds = 120;

}  // namespace tessera
