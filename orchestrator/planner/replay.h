// Runs the production planner over a trace, and scores the plan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "orchestrator/planner/balancer.h"
#include "orchestrator/planner/trace.h"

namespace tessera::planner {

// Each step is one report and one pass, `planner.interval_seconds` after the last. The move budget
// and the cooldown apply as in a mesh, and a move is over by the next step.
class Replay {
 public:
  // Only the config's planner settings count. `capacity` is the load that fills one worker, and by
  // default twice the mean worker's in the first step with any. The header must outlive the result.
  static absl::StatusOr<std::unique_ptr<Replay>> Create(
      const TraceHeader& header, v1::WorldConfig config,
      std::optional<double> capacity = std::nullopt);

  // Each container's worker after this step, which fits the header.
  std::vector<Slot> Step(const TraceStep& step);

 private:
  Replay(const TraceHeader& header, const v1::WorldConfig& config, Geometry geometry);

  void ResizeFleet(std::uint32_t workers);
  void Apply(std::vector<Assignment> plan);

  const TraceHeader& header_;
  const Geometry geometry_;
  const telemetry::Board board_;
  const Duration interval_;
  std::unique_ptr<Balancer> balancer_;
  Fleet fleet_;
  Sample sample_{.recorded = true};
  Instant now_;
  std::optional<double> capacity_;
};

// Three means over the steps of a plan, all better when lower.
class Score {
 public:
  // The header must outlive it.
  explicit Score(const TraceHeader& header) : header_(header) {}

  // `owners` is the plan that was made on seeing this step.
  void Add(const TraceStep& step, std::vector<Slot> owners);

  // The busiest worker's load over the mean, on the next step's load.
  double peak() const { return Mean(peak_); }
  // The share of the next step's traffic that crosses between workers.
  double cut() const { return Mean(cut_); }
  // The share of the load that changed worker.
  double moved() const { return Mean(moved_); }

 private:
  double Mean(double sum) const { return steps_ > 0 ? sum / static_cast<double>(steps_) : 0; }

  const TraceHeader& header_;
  std::vector<Slot> owners_;
  std::uint32_t workers_ = 0;
  std::size_t steps_ = 0;
  double peak_ = 0;
  double cut_ = 0;
  double moved_ = 0;
};

}  // namespace tessera::planner
