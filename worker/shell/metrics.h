// A worker's Prometheus series.
#pragma once

#include <mutex>

#include "common/http/metrics.h"
#include "worker/core/core.h"

namespace tessera::worker {

// Thread-safe.
class Metrics {
 public:
  Metrics();

  // After each step. `busy` counts towards the next tick's duration, so that work between ticks,
  // such as a snapshot, is not left out.
  void Record(const CoreStats& stats, Duration busy);
  CoreStats Latest() const;
  void Write(MetricsSink& sink) const;

 private:
  mutable std::mutex mutex_;
  CoreStats stats_;
  Duration busy_{};
  Histogram tick_seconds_;
};

}  // namespace tessera::worker
