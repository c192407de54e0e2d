// The things that can be done to a simulated mesh: faults, and the planned changes among them.
#pragma once

#include <span>
#include <string_view>

#include "tests/sim/checked_cluster.h"

namespace tessera::sim {

// No fault lasts longer than this.
inline constexpr Duration kLongestFault = std::chrono::seconds(6);

struct Fault {
  std::string_view name;
  // Chooses its own victim and length.
  void (*inflict)(CheckedCluster& cluster);
};

std::span<const Fault> AllFaults();

}  // namespace tessera::sim
