// The routes that every process serves to its operators: /metrics, /healthz and /readyz.
#pragma once

#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "common/http/metrics.h"
#include "common/http/server.h"

namespace tessera::http {

// Both are called on the server's threads, and may block briefly.
struct Operations {
  // Writes the process's own series. Those of its CPU time and memory are added.
  std::function<void(MetricsSink&)> write_metrics;

  // /readyz answers 200 if this is OK, and otherwise 503 with its message.
  std::function<absl::Status()> readiness;
};

// The three routes need no token.
void AddOperations(Operations operations, std::vector<Route>& routes);

}  // namespace tessera::http
