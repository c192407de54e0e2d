// One round of measurements, and how it is read from the workers' documents.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/geometry/geometry.h"
#include "common/time.h"
#include "orchestrator/planner/graph.h"
#include "orchestrator/planner/load.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::planner {

struct Reading {
  // False if nothing new is known of the container.
  bool fresh = false;
  Load load;
  // The count formula, without the base cost.
  float cost = 0;
};

// Its indices are those of the fleet that it was taken from.
struct Sample {
  // One for each placement.
  std::vector<Reading> readings;
  // A pair may appear more than once, and one that is left out had no traffic.
  std::vector<Seam> seams;
  // It comes from a trace, so it has no cold first ticks to be wary of.
  bool recorded = false;
};

class Sampler {
 public:
  Sampler(const telemetry::CostModel& cost, const Geometry& geometry)
      : cost_(cost), geometry_(geometry) {}

  // Loads come from the documents that are new since the last call, and seams from all that are
  // live. The result lasts until the next call.
  const Sample& Take(const Fleet& fleet, const telemetry::Board& board, Instant now);

 private:
  struct Poster {
    WorkerId id = kNoWorker;
    std::optional<Instant> last_post;
    // The ids that it has used. It names much the same ones each time, and parsing them is slow.
    absl::flat_hash_map<std::string, ContainerKey> keys;
  };

  Index IndexOf(const std::string& id, Poster& poster, const Fleet& fleet) const;
  void ReadRows(const telemetry::Document& document, Poster& poster, const Fleet& fleet);
  void ReadSeams(const telemetry::Document& document, Poster& poster, const Fleet& fleet);

  telemetry::CostModel cost_;
  const Geometry& geometry_;
  absl::flat_hash_map<WorkerId, Poster> posters_;
  std::uint64_t geometry_revision_ = 0;
  Sample sample_;
};

}  // namespace tessera::planner
