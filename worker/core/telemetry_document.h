// Writes a worker's WorkerTelemetry document.
#pragma once

#include <string>
#include <string_view>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "worker/core/holdings.h"
#include "worker/replication/interest_sample.h"

namespace tessera::worker {

struct TelemetrySource {
  std::string_view name;
  WorkerId worker;
  Tick tick;
  bool detail = false;
  const Geometry& geometry;
  const Holdings& holdings;
  Simulation& simulation;
  absl::btree_map<ContainerKey, std::size_t> ghosts = {};
  // Seams::TakeBytes, and the time that it covers.
  absl::flat_hash_map<ContainerKey, std::uint64_t> bytes_sent = {};
  Duration window = std::chrono::seconds(1);
  InterestSample interest = {};
};

// Every list has a cap that keeps the document within its limit. Starts a new measuring window.
std::string WriteTelemetry(const TelemetrySource& source);

}  // namespace tessera::worker
