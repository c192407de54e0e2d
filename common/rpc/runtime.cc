#include "common/rpc/runtime.h"

#include <grpc/support/log.h>

#include <mutex>

#include "absl/synchronization/mutex.h"
#include "common/log.h"

namespace tessera::rpc {

void PrepareRuntime() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Debian builds Abseil with its debugging aids on. Each of gRPC's many locks would be entered
    // in a graph, under a lock of the whole process.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);

    // Otherwise gRPC writes lines of its own format among the structured ones.
    gpr_set_log_function([](gpr_log_func_args* entry) {
      log::Warning("gRPC reported a problem", {{"detail", entry->message}});
    });
  });
}

}  // namespace tessera::rpc
