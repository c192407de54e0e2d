// Records what operators ask for, in the process's log and in a list for the dashboard.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "common/time.h"
#include "orchestrator/api/credentials.h"
#include "tessera/v1/history.pb.h"

namespace tessera::orchestrator {

// Callers with no credential can neither push real actions out of the list nor flood the log.
// Thread-safe.
class ActionLog {
 public:
  static constexpr std::size_t kMaxActions = 1024;
  static constexpr std::size_t kMaxStrangersActions = 64;

  // `request` is JSON, or empty.
  void Record(const Caller& caller, const std::string& method, const std::string& request,
              const absl::Status& outcome, WallTime now);

  v1::ListActionsResponse List(const v1::ListActionsRequest& request) const;

 private:
  void Warn(const v1::OperatorAction& action, WallTime now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  std::deque<v1::OperatorAction> actions_ ABSL_GUARDED_BY(mutex_);
  std::deque<v1::OperatorAction> strangers_actions_ ABSL_GUARDED_BY(mutex_);
  std::uint64_t last_sequence_ ABSL_GUARDED_BY(mutex_) = 0;
  WallTime last_warning_ ABSL_GUARDED_BY(mutex_);
  std::uint64_t unwarned_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace tessera::orchestrator
