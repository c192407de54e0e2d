// Writes a worker's WorkerTelemetry document.
#pragma once

#include <string>

#include "worker/core/telemetry_sample.h"

namespace tessera::worker {

// Every list has a cap that keeps the document within its limit. Safe on any thread.
std::string WriteTelemetry(TelemetrySample sample);

}  // namespace tessera::worker
