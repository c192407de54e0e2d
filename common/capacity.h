// How much load a worker says that it can take, where 1 is a whole tick period and a whole link.
#pragma once

#include <string_view>

namespace tessera {

inline constexpr std::string_view kCapacityRule = "a number from 0.01 to 100";

constexpr bool IsCapacity(double capacity) { return capacity >= 0.01 && capacity <= 100; }

}  // namespace tessera
