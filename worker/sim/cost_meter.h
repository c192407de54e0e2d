// Averages the CPU time that one container takes a tick.
#pragma once

#include <cstdint>
#include <optional>

#include "common/time.h"

namespace tessera::worker {

class CostMeter {
 public:
  void Record(Duration cpu_time) {
    total_ += cpu_time;
    ++ticks_;
  }

  // The mean since the last call, or the last mean if no tick has run since. The first mean waits
  // for enough ticks that a cold start does not pass for load.
  std::optional<Duration> TakeMean() {
    if (ticks_ >= (mean_ ? 1 : kTicksForFirstMean)) {
      mean_ = total_ / ticks_;
      total_ = {};
      ticks_ = 0;
    }
    return mean_;
  }

 private:
  static constexpr std::int64_t kTicksForFirstMean = 10;

  Duration total_{};
  std::int64_t ticks_ = 0;
  std::optional<Duration> mean_;
};

}  // namespace tessera::worker
