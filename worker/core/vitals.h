// What the thread that keeps up the heartbeat needs to know of the thread that runs the game.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "common/ids.h"
#include "common/time.h"
#include "worker/sim/host.h"

namespace tessera::worker {

// Thread-safe.
class Vitals {
 public:
  struct Reading {
    // When the game's thread should next take a step.
    Instant expected_at = Instant::max();
    // The Instant at which the world's clock read zero.
    Instant world_zero = Instant::max();
    std::vector<WorkerId> unreachable_peers;
    std::size_t entities = 0;
    std::size_t dormant = 0;
  };

  void Set(Reading reading) {
    const std::lock_guard lock(mutex_);
    reading_ = std::move(reading);
  }

  Reading Get() const {
    const std::lock_guard lock(mutex_);
    return reading_;
  }

  // The key of the container whose game code is running.
  std::atomic<std::int64_t> running_container = kNoGameCode;
  // Set by a signal handler, when that code has brought the process down.
  std::atomic<std::int64_t> crashed_container = kNoGameCode;

 private:
  mutable std::mutex mutex_;
  Reading reading_;
};

}  // namespace tessera::worker
