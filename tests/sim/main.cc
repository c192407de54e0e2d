// simulate SEED replays one seed with its logs. simulate FIRST LAST [STEP] runs a range of seeds.
#include <cstdint>
#include <iostream>

#include "absl/strings/numbers.h"
#include "common/log.h"
#include "common/process/exit_code.h"
#include "tests/sim/trial.h"

int main(int argc, char** argv) {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t step = 1;
  if (argc < 2 || argc > 4 || !absl::SimpleAtoi(argv[1], &first) ||
      !absl::SimpleAtoi(argv[argc == 2 ? 1 : 2], &last) || last < first ||
      (argc == 4 && !absl::SimpleAtoi(argv[3], &step)) || step == 0) {
    std::cerr << "Usage: simulate SEED | simulate FIRST LAST [STEP]\n";
    return tessera::kExitBadUsage;
  }
  const bool replay = argc == 2;
  if (replay) tessera::log::Start("simulator");
  std::uint64_t failed = 0;
  const std::uint64_t steps = (last - first) / step;
  for (std::uint64_t index = 0; index <= steps; ++index) {
    const std::uint64_t seed = first + index * step;
    const tessera::sim::TrialResult result = tessera::sim::RunTrial(seed);
    if (replay) std::cout << result.story;
    if (!result.failure) continue;
    ++failed;
    std::cout << Describe(*result.failure, seed) << '\n' << std::flush;
  }
  std::cout << steps + 1 - failed << " passed, " << failed << " failed\n";
  return failed == 0 ? tessera::kExitDone : tessera::kExitFailed;
}
