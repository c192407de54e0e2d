// Smooths each container's reported load, and remembers it through moves and silences.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/time.h"
#include "orchestrator/planner/load.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/planner/sample.h"

namespace tessera::planner {

// How much a new reading counts is learnt from the readings. Surprises that repeat mean that the
// load is changing, and raise it. Those that cancel out are noise, and lower it. How far to follow
// a trend is learnt too, from how well trends have foretold the workers' next readings.
class Loads {
 public:
  explicit Loads(double base_cost) : base_cost_(static_cast<float>(base_cost)) {}

  // `numbers` has each known container's index among `containers`, or kNoIndex if it has gone.
  void Renumber(std::span<const Index> numbers, std::size_t containers);

  void Observe(const Fleet& fleet, const Sample& sample, Instant now);

  // Sizes up, by their saved entities, the orphans that no worker has reported on.
  void EstimateOrphans(const Fleet& fleet);

  // The container's next trusted reading replaces all before it.
  void Restart(Index container);

  // Zero until the container has a trusted reading.
  const Load& MeasuredLoadOf(Index container) const { return containers_[container].load; }

  // What to balance: measured load as it is about to be, or else the count formula on the same
  // scale. Zero for an empty container.
  Load WeightOf(Index index) const {
    const Container& container = containers_[index];
    if (container.measured) return container.Ahead(lead_);
    return {.simulation = container.cost * (measured() ? load_per_cost_ : 1)};
  }

  // What every container weighs besides: the base cost while nothing at all is measured.
  float BaseWeight() const { return measured() ? 0 : base_cost_; }

  // Whether any load is measured, so that weights are shares of a worker and not mere ratios.
  bool measured() const { return load_per_cost_ > 0; }

  // Whether all owners have reported their containers empty, and no orphan is known to have any
  // load.
  bool deserted() const { return deserted_; }

  // By how much of the mean a worker's smoothed load may well be wrong.
  float noise() const;
  // By how much of the mean a worker's load really changes from one report to the next.
  float drift() const { return jitter_ * gain_; }

  // Whether the world has only just begun to be simulated, so that its load is still a guess.
  bool WarmingUp(Instant now) const { return now < warm_at_; }

 private:
  struct Container {
    Load Ahead(float readings) const {
      const float peak = load.Peak();
      return peak > 0 ? load * std::max(0.0F, 1 + readings * trend / peak) : load;
    }

    Load load;
    // The count formula, without the base cost.
    float cost = 0;
    // By how much the last reading differed from `load`.
    float surprise = 0;
    // How much `load` has lately gained with each reading.
    float trend = 0;
    // Trusted readings, counted as far as smoothing needs.
    std::uint8_t samples = 0;
    // `load` is all that there is to know: it was measured, or the container is empty.
    bool measured = false;
    // The last worker to post while it was simulating the container.
    WorkerId reporter = kNoWorker;
  };

  // Sums over containers of each surprise times the one before, and times itself.
  struct Surprises {
    double repeated = 0;
    double squared = 0;
  };

  // Sums over one worker's containers: the trend before a report, and the surprise in it.
  struct Change {
    float trend = 0;
    float surprise = 0;
  };

  // Sums over workers of each trend times the surprise that followed, and times itself.
  struct Trends {
    double borne_out = 0;
    double squared = 0;
  };

  void Take(const Reading& reading, Container& container, Surprises& surprises) const;
  void NoteJitter(std::span<const Change> changes, double load);
  void LearnGain(const Surprises& latest);
  void LearnLead(std::span<const Change> changes);

  float base_cost_;
  std::vector<Container> containers_;
  float gain_ = 0.25;
  Surprises surprises_;
  // For how many readings a trend is expected to go on.
  float lead_ = 0;
  Trends trends_;
  // How much a worker's report usually differs from what was expected, as a part of the mean load.
  float jitter_ = 0;
  std::uint8_t jitter_samples_ = 0;
  // Measured load for each point of the count formula.
  float load_per_cost_ = 0;
  bool deserted_ = false;
  Instant warm_at_ = Instant::max();
};

}  // namespace tessera::planner
