// Kills Caravans' workers while gold passes between them, and checks that the total never changes.
#pragma once

#include <cstdint>

#include "tests/e2e/harness/mesh.h"

namespace tessera::e2e {

struct GoldTrialOptions {
  std::uint64_t seed = 1;
  int kills = 0;
  int travellers = 2000;
  int trades_per_second = 500;
};

struct GoldTrialReport {
  std::uint64_t gold = 0;
  // How often the store was counted.
  int counts = 0;
  std::uint64_t most_in_outboxes = 0;
  // Only those that a count came upon, on their way from one worker to another. All arrived.
  std::size_t payments_across_workers = 0;
};

// Starts the processes. Each kill is of a worker that gold is on its way to or from, and some come
// in pairs. Throws unless every count, before and after each kill, finds all the travellers and all
// the gold, and unless it all ends up in purses once trading stops.
GoldTrialReport RunGoldTrial(Mesh& mesh, const GoldTrialOptions& options);

}  // namespace tessera::e2e
