// Writes a worker's WorkerTelemetry document.
#pragma once

#include <string>
#include <string_view>

#include "worker/core/holdings.h"

namespace tessera::worker {

struct TelemetrySource {
  std::string_view name;
  WorkerId worker;
  Tick tick;
  bool detail = false;
  const Geometry& geometry;
  const Holdings& holdings;
  Simulation& simulation;
};

// Every list has a cap that keeps the document within its limit. Starts a new measuring window.
std::string WriteTelemetry(const TelemetrySource& source);

}  // namespace tessera::worker
