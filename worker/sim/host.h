// What a simulation needs from the worker around it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

#include "common/ids.h"
#include "common/time.h"

namespace tessera::v1 {
class Route;
}

namespace tessera::worker {

inline constexpr std::int64_t kNoGameCode = -1;

struct SimulationHost {
  // A fresh id, or nothing while spawns must be refused.
  std::function<std::optional<EntityId>()> mint_id;
  // A cheap monotonic clock, read around each container's tick.
  std::function<Duration()> clock;
  // CPU time of the calling thread, read around each whole tick.
  std::function<Duration()> cpu_clock;
  // The key of the container whose game code is running, or kNoGameCode. Other threads and
  // signal handlers read it.
  std::atomic<std::int64_t>* running_container = nullptr;
};

// The rest of the mesh, during one tick.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  // The worker that can take entities for a container that is not open here, or kNoWorker.
  virtual WorkerId TakerOf(ContainerKey container) = 0;
  // Empty until the orchestrator has answered the first question about it. Good until the next
  // call.
  virtual const v1::Route& RouteOf(ContainerKey container) = 0;
  // Asks that a container be simulated, if it is on demand. Ask again before each sweep of wants.
  virtual void Want(ContainerKey container) = 0;
  // The same, and on this worker if it has no owner yet.
  virtual void WantHere(ContainerKey container) = 0;
};

}  // namespace tessera::worker
