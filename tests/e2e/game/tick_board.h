// A file that workers share as memory, in which each walker notes its ticks by the machine's
// monotonic clock. It shows how long entities stood still, whichever processes had them.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "tests/e2e/game/shared_file.h"

namespace tessera::e2e {

class TickBoard {
 public:
  using Clock = std::chrono::steady_clock;

  struct Pause {
    // From one tick of a walker to its next, so a tick period at the least.
    Clock::duration time{};
    std::int64_t ticks_missed = 0;
  };

  // Makes the file if need be. Throws on failure.
  TickBoard(const std::string& path, std::size_t walkers);

  void Note(std::size_t walker, std::int64_t tick, Clock::time_point now);

  bool AllTickedSince(Clock::time_point time) const;

  // The worst of the pauses that have ended since the last call.
  Pause TakeLongestPause();

 private:
  struct Entry {
    std::atomic<std::int64_t> time;
    std::atomic<std::int64_t> ticks;
  };

  SharedFile file_;
  // The last entry holds the longest pause; the others, each walker's latest tick.
  std::span<Entry> entries_;
};

}  // namespace tessera::e2e
