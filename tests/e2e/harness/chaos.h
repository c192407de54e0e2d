// Kills and pauses a mesh's processes at random, and checks that its entities come through.
#pragma once

#include <cstdint>

#include "tests/e2e/harness/mesh.h"

namespace tessera::e2e {

struct ChaosOptions {
  // It fixes the faults and their times. What the processes are doing just then is up to chance.
  std::uint64_t seed = 1;
  int faults = 0;
  int workers = 4;
  // More than one needs PostgreSQL.
  int orchestrators = 1;
  // The longest wait between two faults. A fault lasts up to twice as long, so they overlap.
  Duration spacing = std::chrono::milliseconds(1800);
};

struct ChaosReport {
  std::size_t entities = 0;
  int worker_kills = 0;
  int worker_pauses = 0;
  int orchestrator_kills = 0;
  int orchestrator_pauses = 0;
  // Processes that found out that they had been replaced, and exited.
  int fenced = 0;
  int deposed = 0;
};

// Starts the processes. Throws if one ends without cause, if the mesh does not settle afterwards,
// or unless the live census and the export then have the ids that they began with, each once.
ChaosReport RunChaos(Mesh& mesh, const ChaosOptions& options);

}  // namespace tessera::e2e
