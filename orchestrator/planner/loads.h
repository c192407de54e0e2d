// Smooths each container's reported load, and remembers it through moves and silences.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/time.h"
#include "orchestrator/planner/load.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/planner/sample.h"

namespace tessera::planner {

// How much a new reading counts is learnt from the readings. Surprises that repeat mean that the
// load is changing, and raise it. Those that cancel out are noise, and lower it.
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

  // What to balance: measured load, or else the count formula on the same scale. Zero for an empty
  // container.
  Load WeightOf(Index index) const {
    const Container& container = containers_[index];
    if (container.measured) return container.load;
    return {.simulation = container.cost * (measured() ? load_per_cost_ : 1)};
  }

  // What every container weighs besides: the base cost while nothing at all is measured.
  float BaseWeight() const { return measured() ? 0 : base_cost_; }

  // Whether any load is measured, so that weights are shares of a worker and not mere ratios.
  bool measured() const { return load_per_cost_ > 0; }

  // By how much of the mean a worker's smoothed load may well be wrong.
  float noise() const;

  // Whether the world has only just begun to be simulated, so that its load is still a guess.
  bool WarmingUp(Instant now) const { return now < warm_at_; }

 private:
  struct Container {
    Load load;
    // The count formula, without the base cost.
    float cost = 0;
    // By how much the last reading differed from `load`.
    float surprise = 0;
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

  void Take(const Reading& reading, Container& container, Surprises& surprises) const;
  void NoteJitter(std::span<const float> surprises_by_worker, double load);
  void Learn(const Surprises& latest);

  float base_cost_;
  std::vector<Container> containers_;
  float gain_ = 0.25;
  Surprises surprises_;
  // How much a worker's report usually differs from what was expected, as a part of the mean load.
  float jitter_ = 0;
  std::uint8_t jitter_samples_ = 0;
  // Measured load for each point of the count formula.
  float load_per_cost_ = 0;
  Instant warm_at_ = Instant::max();
};

}  // namespace tessera::planner
