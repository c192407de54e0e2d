// The harness throws when a step fails, which ends the test or the benchmark with the reason.
#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "cli/wait.h"

namespace tessera::e2e {

// Generous, since it is only ever reached by a failing test.
inline constexpr Duration kPatience = std::chrono::seconds(60);

inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// `what` completes "waiting for".
inline void Await(const std::string& what, absl::FunctionRef<bool()> condition) {
  Must(cli::WaitUntil(condition, kPatience, absl::DeadlineExceededError("waiting for " + what)));
}

}  // namespace tessera::e2e
