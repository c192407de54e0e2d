// Lets a dying worker tell the orchestrator which container's game code killed it.
#pragma once

#include <vector>

#include "worker/core/vitals.h"

namespace tessera::worker {

// While it lives, a fault or abort inside game code on the thread that made it sets
// Vitals::crashed_container, and waits a moment for that to be sent. The signal then goes to the
// handler that it had before. Signals from other processes are not reported.
class CrashReporter {
 public:
  explicit CrashReporter(Vitals& vitals);
  ~CrashReporter();

  CrashReporter(const CrashReporter&) = delete;
  CrashReporter& operator=(const CrashReporter&) = delete;

 private:
  // The handler must run even when the fault is a stack overflow.
  std::vector<char> stack_;
};

}  // namespace tessera::worker
