// Limits the store connections that admin calls open for themselves.
#pragma once

#include <chrono>
#include <semaphore>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"

namespace tessera::orchestrator {

// Thread-safe.
class StoreReaders {
 public:
  static constexpr int kMost = 4;

  // Returns the Status or StatusOr that `read` does, or RESOURCE_EXHAUSTED if kMost are running.
  template <typename Read>
  auto Run(const Read& read) -> decltype(read()) {
    if (!places_.try_acquire_for(kPatience)) {
      return absl::ResourceExhaustedError("too many reads of the store at once; try again");
    }
    const absl::Cleanup release = [this] { places_.release(); };
    return read();
  }

 private:
  // Enough for a burst of short reads to take turns.
  static constexpr auto kPatience = std::chrono::milliseconds(100);

  std::counting_semaphore<kMost> places_{kMost};
};

}  // namespace tessera::orchestrator
