// One seeded run: a workload and a mix of faults, both chosen by the seed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tests/sim/checked_cluster.h"

namespace tessera::sim {

struct TrialResult {
  std::optional<Failure> failure;
  // What was done and when, and how the world ended up. The same for the same seed.
  std::string story;
};

TrialResult RunTrial(std::uint64_t seed, Sabotage sabotage = Sabotage::kNone,
                     const std::string& only_checker = "");

// Names the checker, and the command that replays the seed.
std::string Describe(const Failure& failure, std::uint64_t seed);

}  // namespace tessera::sim
