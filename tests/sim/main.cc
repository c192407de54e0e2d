// simulate SEED replays one seed with its logs. simulate FIRST LAST runs a range of seeds.
#include <cstdint>
#include <iostream>

#include "absl/strings/numbers.h"
#include "common/log.h"
#include "common/process/exit_code.h"
#include "tests/sim/trial.h"

int main(int argc, char** argv) {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  if (argc < 2 || argc > 3 || !absl::SimpleAtoi(argv[1], &first) ||
      !absl::SimpleAtoi(argv[argc - 1], &last) || last < first) {
    std::cerr << "Usage: simulate SEED | simulate FIRST LAST\n";
    return tessera::kExitBadUsage;
  }
  const bool replay = argc == 2;
  if (replay) tessera::log::Start("simulator");
  std::uint64_t failed = 0;
  for (std::uint64_t offset = 0; offset <= last - first; ++offset) {
    const tessera::sim::TrialResult result = tessera::sim::RunTrial(first + offset);
    if (replay) std::cout << result.story;
    if (!result.failure) continue;
    ++failed;
    std::cout << Describe(*result.failure, first + offset) << '\n' << std::flush;
  }
  std::cout << last - first + 1 - failed << " passed, " << failed << " failed\n";
  return failed == 0 ? tessera::kExitDone : tessera::kExitFailed;
}
