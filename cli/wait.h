// Waits for something that can only be found out by asking.
#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/process/clock.h"
#include "common/time.h"

namespace tessera::cli {

// Asks `done` until it says yes or fails, and returns `on_timeout` if it does neither in time.
inline absl::Status WaitUntil(absl::FunctionRef<absl::StatusOr<bool>()> done, Duration timeout,
                              absl::Status on_timeout) {
  constexpr Duration kPause = std::chrono::milliseconds(50);
  const Instant deadline = Now() + timeout;
  while (true) {
    const absl::StatusOr<bool> answer = done();
    if (!answer.ok() || *answer) return answer.status();
    if (Now() >= deadline) return on_timeout;
    std::this_thread::sleep_for(kPause);
  }
}

// The result of a call that has finished, after which another can be made.
template <typename Result>
std::optional<Result> TakeIfReady(std::future<Result>& call) {
  if (!call.valid() || call.wait_for(Duration::zero()) != std::future_status::ready) return {};
  return call.get();
}

}  // namespace tessera::cli
