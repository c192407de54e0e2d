// What a simulated run is made of, apart from its faults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/time.h"

namespace tessera::sim {

// What the game's entities do.
struct Workload {
  int walkers = 40;
  // Metres a second, in cells of 10 m.
  double speed = 8;
  // Chances a second for each entity.
  double jumps = 0;
  double deaths = 0;
  // Chances a second for each to give off a short-lived, transient entity.
  double sparks = 0;
  // See KindOptions.
  double save_seconds = 0;
  // Each entity steps to and fro across the border that it starts on.
  bool jitter = false;
  // What the prepare hook costs the game's thread, and how much later the content is ready.
  Duration prepare_work{};
  Duration prepare_wait{};
};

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
  Workload workload;
  // `--set` arguments on top of the simulator's world file.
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
