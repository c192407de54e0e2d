// Decides how long a process that died waits before it is started again.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include "common/time.h"

namespace tessera::cli {

// No wait the first time, then one that doubles for as long as the process keeps dying young.
class Backoff {
 public:
  static constexpr Duration kShortest = std::chrono::milliseconds(100);
  static constexpr Duration kLongest = std::chrono::seconds(10);
  // A process that lived this long was not in a crash loop.
  static constexpr Duration kHealthyLifetime = std::chrono::seconds(3);

  Duration AfterDeath(Duration lifetime) {
    if (lifetime >= kHealthyLifetime) next_ = Duration::zero();
    return std::exchange(next_, std::clamp(2 * next_, kShortest, kLongest));
  }

 private:
  Duration next_ = Duration::zero();
};

}  // namespace tessera::cli
