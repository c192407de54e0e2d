// Gathers evidence that a container's game code kills the workers that take it.
#pragma once

#include <chrono>

#include "absl/container/flat_hash_map.h"
#include "common/ids.h"
#include "common/time.h"

namespace tessera::orchestrator {

class Evidence {
 public:
  static constexpr Duration kMemory = std::chrono::minutes(10);

  // Notes that a worker died inside the container's code, and says whether another lately did too.
  bool Convicts(ContainerIndex container, WorkerId victim, Instant now) {
    Death& earlier = deaths_[container];
    const bool repeated = earlier.victim != kNoWorker && now - earlier.time <= kMemory;
    if (repeated && earlier.victim != victim) return true;
    earlier = {victim, now};
    return false;
  }

  void Forget(ContainerIndex container) { deaths_.erase(container); }

 private:
  struct Death {
    WorkerId victim = kNoWorker;
    Instant time;
  };

  absl::flat_hash_map<ContainerIndex, Death> deaths_;
};

}  // namespace tessera::orchestrator
