// Waits for something that can only be found out by asking.
#pragma once

#include <chrono>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/time.h"

namespace tessera::cli {

// Asks `done` until it says yes or fails, and returns `on_timeout` if it does neither in time.
inline absl::Status WaitUntil(absl::FunctionRef<absl::StatusOr<bool>()> done, Duration timeout,
                              absl::Status on_timeout) {
  constexpr Duration kPause = std::chrono::milliseconds(50);
  const Instant deadline = std::chrono::steady_clock::now() + timeout;
  while (true) {
    const absl::StatusOr<bool> answer = done();
    if (!answer.ok() || *answer) return answer.status();
    if (std::chrono::steady_clock::now() >= deadline) return on_timeout;
    std::this_thread::sleep_for(kPause);
  }
}

}  // namespace tessera::cli
