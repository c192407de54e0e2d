// Copies out what a worker's telemetry says, which is all that the game's thread does for it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "worker/core/holdings.h"
#include "worker/replication/interest_sample.h"

namespace tessera::worker {

// What the core has counted by itself.
struct TelemetryCounts {
  std::string name;
  WorkerId worker;
  Tick tick;
  bool detail = false;
  absl::btree_map<ContainerKey, std::size_t> ghosts = {};
  // Seams::TakeBytes, and the time that it covers.
  absl::flat_hash_map<ContainerKey, std::uint64_t> bytes_sent = {};
  Duration window = std::chrono::seconds(1);
  InterestSample interest = {};
};

struct ListedEntity {
  static constexpr std::int16_t kNoText = -1;

  EntityId id;
  ContainerKey container;
  Vec3 position;
  float yaw_degrees = 0;
  // Places in TelemetrySample::texts: the carried container that it is in, and a character's name.
  std::int16_t deck = kNoText;
  std::int16_t name = kNoText;
  // The document's letter.
  char kind = 'n';
};

// It refers to nothing, so it may go to any thread.
struct TelemetrySample {
  static constexpr std::size_t kMaxEntities = 4096;

  TelemetryCounts counts;
  Geometry geometry;
  WorldSample world;
  // Those whose content is loaded, in ascending order.
  std::vector<ContainerKey> prepared;
  std::size_t entity_count = 0;
  // Only with `counts.detail`.
  std::vector<ListedEntity> entities;
  std::vector<std::string> texts;
};

// Starts a new measuring window.
TelemetrySample SampleTelemetry(TelemetryCounts counts, const Geometry& geometry,
                                const Holdings& holdings, Simulation& simulation);

}  // namespace tessera::worker
