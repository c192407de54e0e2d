// Marks the stretch in which game code runs for a container, so that a hang or crash can name it.
#pragma once

#include <atomic>
#include <cstdint>

#include "common/ids.h"
#include "worker/sim/host.h"

namespace tessera::worker {

class GameCodeScope {
 public:
  GameCodeScope(const SimulationHost& host, ContainerKey container)
      : running_(host.running_container) {
    Publish(static_cast<std::int64_t>(Raw(container)));
  }
  ~GameCodeScope() { Publish(kNoGameCode); }

  GameCodeScope(const GameCodeScope&) = delete;
  GameCodeScope& operator=(const GameCodeScope&) = delete;

 private:
  void Publish(std::int64_t value) {
    if (running_ != nullptr) running_->store(value, std::memory_order_relaxed);
  }

  std::atomic<std::int64_t>* running_;
};

}  // namespace tessera::worker
