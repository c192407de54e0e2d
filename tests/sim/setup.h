// What a simulated run is made of, apart from its faults.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tests/sim/workloads/walkers.h"

namespace tessera::sim {

// A rule to break on purpose, to show that its checker notices.
enum class Sabotage : std::uint8_t {
  kNone,
  kEpochsAreNotStored,
  kJournalsAreDropped,
  kLastSavesAreEmpty,
  kTicksWaitForTheOrchestrator,
  kProbesAlwaysFail,
  kEventsAreNotStored,
  kLoadsAreDropped,
};

struct Setup {
  std::uint64_t seed = 1;
  int workers = 3;
  std::shared_ptr<const Workload> workload = Walkers({});
  // `--set` arguments on top of the workload's world file.
  std::vector<std::string> overrides;
  // A supervisor starts a new process for each that ends.
  bool restart_workers = true;
  // Workers know a second orchestrator's address.
  bool standby = false;
  std::size_t max_unsaved_handovers = 1'000'000;
  Sabotage sabotage = Sabotage::kNone;
  // A broken rule upsets several checkers. If this is set, only the one of that name is heard.
  std::string only_checker;
};

}  // namespace tessera::sim
