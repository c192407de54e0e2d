#include "tests/sim/trial.h"

#include <array>

#include "absl/strings/str_format.h"
#include "common/log.h"
#include "tests/sim/faults.h"
#include "tests/sim/workloads/adventures.h"
#include "tests/sim/workloads/guests.h"
#include "tests/sim/workloads/lookers.h"
#include "tests/sim/workloads/traders.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kStormLength = 15s;

// Seeds take these in turn.
constexpr std::array kWorkloads = {ChooseWalkers, ChooseAdventures, ChooseLookers, ChooseTraders,
                                   ChooseGuests};

Setup ChooseSetup(std::uint64_t seed, Random& random) {
  Setup setup{.seed = seed};
  setup.workers = 1 + static_cast<int>(random.Below(5));
  setup.standby = random.Chance(0.4);
  setup.overrides = {absl::StrFormat("saves.flush_seconds=%f", random.Uniform(0.3, 1.5))};
  setup.overrides.emplace_back("planner.split_load=0.001");
  setup.workload = kWorkloads[seed % kWorkloads.size()](random);
  return setup;
}

// A few kinds for each run: a fault that every run suffers hides the bugs that need its absence.
std::vector<Fault> ChooseFaults(Random& random) {
  const double share = random.Uniform(0.05, 0.6);
  std::vector<Fault> faults;
  while (faults.empty()) {
    for (const Fault& fault : AllFaults()) {
      if (random.Chance(share)) faults.push_back(fault);
    }
  }
  return faults;
}

}  // namespace

TrialResult RunTrial(std::uint64_t seed, Sabotage sabotage, const std::string& only_checker) {
  Random random = Random(seed).Fork(1);
  Setup setup = ChooseSetup(seed, random);
  setup.sabotage = sabotage;
  setup.only_checker = only_checker;
  const std::vector<Fault> faults = ChooseFaults(random);
  const double mean_gap_seconds = random.Uniform(0.2, 2);

  CheckedCluster cluster(setup);
  std::string story;
  while (cluster.timeline().now() < kStormLength && !cluster.failure()) {
    cluster.RunFor(FromSeconds(random.Uniform(0, 2 * mean_gap_seconds)));
    const Fault& fault = faults[random.Below(faults.size())];
    const double seconds = ToSeconds(cluster.timeline().now());
    log::Info("inflicting a fault", {{"fault", fault.name}, {"seconds", seconds}});
    absl::StrAppendFormat(&story, "%7.3f s  %s\n", seconds, std::string(fault.name));
    fault.inflict(cluster);
  }
  cluster.RunFor(kLongestFault);
  cluster.Conclude();

  const v1::WorldRecord& world = cluster.stored().ledger.world();
  absl::StrAppendFormat(&story, "%7.3f s  ended at revision %d, epoch %d, with %d fences\n",
                        ToSeconds(cluster.timeline().now()), world.revision(), world.last_epoch(),
                        world.fences());
  return {cluster.failure(), story};
}

std::string Describe(const Failure& failure, std::uint64_t seed) {
  return absl::StrFormat("seed %d broke \"%s\" at %.3f s: %s\nReplay it: ./dev simulate %d", seed,
                         failure.checker, ToSeconds(failure.time), failure.message, seed);
}

}  // namespace tessera::sim
