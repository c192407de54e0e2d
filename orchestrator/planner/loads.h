// Smooths each container's reported load, and remembers it through moves and silences.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/geometry/geometry.h"
#include "common/time.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::planner {

class Loads {
 public:
  Loads(const telemetry::CostModel& cost, const Geometry& geometry);

  // Makes the containers those of the fleet, and forgets the rest. All else needs this first.
  void Follow(const Fleet& fleet);

  // Takes one sample from each worker that has posted since the last call.
  void Observe(const Fleet& fleet, const telemetry::Board& board, Instant now);

  // Sizes up, by their saved entities, the orphans that no worker has reported on.
  void EstimateOrphans(const Fleet& fleet);

  // What to balance, by Index: measured load, and the count formula on the same scale
  // where a container has no measurement. Zero for an empty container.
  std::vector<double> Weights() const;

  // What every container weighs besides: the base cost while nothing at all is measured.
  double BaseWeight() const;

  // A share of one worker's capacity. Zero until the container has a trusted sample.
  double MeasuredLoadOf(Index container) const;

  // How much a worker's measured load usually differs from one report to the next.
  double JitterOf(WorkerId worker) const;

  // Whether some container has only just begun to be simulated, so that its load is still a guess.
  bool WarmingUp(Instant now) const { return now < warm_at_; }

 private:
  struct Container {
    ContainerKey key{};
    double load = 0;
    // The count formula, without the base cost.
    double cost = 0;
    double last_sample = 0;
    // `load` is all that there is to know: it was measured, or the container is empty.
    bool measured = false;
    // Trusted samples, counted as far as smoothing needs.
    std::uint32_t samples = 0;
    // The last worker to post while it was simulating the container.
    WorkerId reporter = kNoWorker;
    std::optional<Instant> first_active;
  };

  struct Worker {
    std::optional<Instant> last_post;
    double jitter = 0;
    std::uint32_t reports = 0;
  };

  // A document that has not been sampled before.
  struct Report {
    std::string_view worker;
    bool truncated = false;
    // In the measured load of the containers that were in its previous report too.
    double change = 0;
  };

  absl::flat_hash_map<WorkerId, Report> NewReports(const Fleet& fleet,
                                                   const telemetry::Board& board, Instant now);
  void Sample(Container& container, const telemetry::ContainerRow* row, WorkerId owner,
              Report& report) const;
  // Measured load for each point of the count formula. Empty while nothing is measured.
  std::optional<double> LoadPerCost() const;

  telemetry::CostModel cost_;
  const Geometry& geometry_;
  std::vector<Container> containers_;
  absl::flat_hash_map<WorkerId, Worker> workers_;
  Instant warm_at_ = Instant::max();
};

}  // namespace tessera::planner
