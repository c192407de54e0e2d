#include "orchestrator/planner/loads.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tessera::planner {
namespace {

// What a new reading counts for.
constexpr float kLeastSmoothingGain = 0.1F;
constexpr float kMostGain = 0.9F;
constexpr std::uint8_t kMostSamples = 16;

// How fast the gain follows the evidence, and how much of the evidence outlasts each sample.
constexpr double kLearningRate = 0.3;
constexpr double kMemory = 0.8;
// Surprises must repeat by more than this to raise the gain, since a few may do so by chance.
constexpr double kChance = 0.1;

// What a new reading counts for in a trend.
constexpr float kTrendGain = 0.4F;
// A plan takes effect a report later, and stands for about another.
constexpr double kLongestLead = 1.5;

// About three standard deviations of a smoothed load, for each unit of jitter in the readings.
constexpr float kNoise = 1.5F;

// How long to wait for each container's first trusted reading before balancing without it.
constexpr Duration kWarmUp = std::chrono::seconds(10);

// Smoothing only ever approaches zero. A value below this has arrived.
constexpr float kNegligible = 1e-9F;

float Smoothed(float average, float reading, float gain) {
  average += (reading - average) * gain;
  return average < kNegligible ? 0 : average;
}

}  // namespace

void Loads::Renumber(std::span<const Index> numbers, std::size_t containers) {
  std::vector<Container> renumbered(containers);
  for (Index index = 0; index < numbers.size(); ++index) {
    if (numbers[index] != kNoIndex) renumbered[numbers[index]] = containers_[index];
  }
  containers_ = std::move(renumbered);
}

void Loads::Observe(const Fleet& fleet, const Sample& sample, Instant now) {
  Surprises surprises;
  const std::vector<Slot> owners = fleet.Owners();
  std::vector<Change> changes(fleet.workers.size());
  double measured_load = 0;
  double measured_cost = 0;
  bool any_active = false;
  bool all_sampled = true;
  bool all_measured = true;
  for (Index index = 0; index < containers_.size(); ++index) {
    const Placement& placement = fleet.placements[index];
    const Reading& reading = sample.readings[index];
    Container& container = containers_[index];
    if (reading.fresh) {
      // An owner's first report may predate its lease, or cover a single cold tick.
      if (std::exchange(container.reporter, placement.owner) == placement.owner ||
          sample.recorded) {
        const float trend = container.trend;
        Take(reading, container, surprises);
        if (owners[index] != kNoSlot) {
          changes[owners[index]].trend += trend;
          changes[owners[index]].surprise += container.surprise;
        }
      } else if (container.samples == 0 && reading.cost > 0) {
        container.cost = reading.cost;
      }
    }
    if (container.measured && container.load.Peak() > 0) {
      measured_load += container.load.Peak();
      measured_cost += std::max(container.cost, 1.0F);
    }
    if (placement.owner == kNoWorker) {
      if (container.cost > 0) all_measured = false;
      continue;
    }
    if (!placement.busy) any_active = true;
    if (container.samples == 0) all_sampled = false;
    if (!container.measured) all_measured = false;
  }
  deserted_ = all_measured && measured_load == 0;
  load_per_cost_ = measured_cost > 0 ? static_cast<float>(measured_load / measured_cost) : 0;
  if (any_active || sample.recorded)
    warm_at_ = std::min(warm_at_, all_sampled ? now : now + kWarmUp);
  LearnGain(surprises);
  LearnLead(changes);
  NoteJitter(changes, measured_load);
}

void Loads::NoteJitter(std::span<const Change> changes, double load) {
  double surprise = 0;
  for (const Change& change : changes) surprise += std::abs(change.surprise);
  if (load <= 0 || (surprise == 0 && jitter_samples_ == 0)) return;
  if (jitter_samples_ < kMostSamples) ++jitter_samples_;
  jitter_ = Smoothed(jitter_, static_cast<float>(surprise / load),
                     1.0F / static_cast<float>(jitter_samples_));
}

void Loads::Take(const Reading& reading, Container& container, Surprises& surprises) const {
  const float surprise = container.samples > 0 ? reading.load.Peak() - container.load.Peak() : 0;
  const double previous = std::exchange(container.surprise, surprise);
  surprises.repeated += previous * surprise;
  surprises.squared += (previous * previous + double{surprise} * surprise) / 2;

  if (container.samples < kMostSamples) ++container.samples;
  // The first readings get their plain mean.
  const float gain = std::max(gain_, 1.0F / static_cast<float>(container.samples));
  container.measured =
      reading.load.Peak() > 0 || (reading.cost == 0 && (container.measured || container.cost == 0));
  container.cost = Smoothed(container.cost, reading.cost, gain);
  container.load = {Smoothed(container.load.simulation, reading.load.simulation, gain),
                    Smoothed(container.load.replication, reading.load.replication, gain),
                    Smoothed(container.load.gateway, reading.load.gateway, gain)};

  container.trend += kTrendGain * (gain * surprise - container.trend);
  if (std::abs(container.trend) < kNegligible) container.trend = 0;
}

void Loads::LearnGain(const Surprises& latest) {
  surprises_.repeated = kMemory * surprises_.repeated + latest.repeated;
  surprises_.squared = kMemory * surprises_.squared + latest.squared;
  const double correlation = latest.squared > 0 ? surprises_.repeated / surprises_.squared : 0;
  gain_ = std::clamp<float>(gain_ + static_cast<float>(kLearningRate * (correlation - kChance)),
                            kLeastSmoothingGain, kMostGain);
}

// By worker, since a crowd that walks from one of its containers to the next is no trend in either.
void Loads::LearnLead(std::span<const Change> changes) {
  trends_ = {kMemory * trends_.borne_out, kMemory * trends_.squared};
  for (const Change& change : changes) {
    trends_.borne_out += double{change.trend} * change.surprise;
    trends_.squared += double{change.trend} * change.trend;
  }
  const double trust = trends_.squared > 0 ? trends_.borne_out / trends_.squared : 0;
  // Noise can bear a trend out by chance, but it keeps the gain low.
  const float change = (gain_ - kLeastSmoothingGain) / (kMostGain - kLeastSmoothingGain);
  lead_ = static_cast<float>(kLongestLead * std::clamp(trust, 0.0, 1.0)) * change;
}

void Loads::EstimateOrphans(const Fleet& fleet) {
  for (Index index = 0; index < containers_.size(); ++index) {
    const Placement& placement = fleet.placements[index];
    if (placement.owner == kNoWorker && containers_[index].samples == 0) {
      containers_[index].cost = static_cast<float>(placement.saved_entities);
    }
  }
}

void Loads::Restart(Index container) {
  containers_[container].samples = 0;
  containers_[container].trend = 0;
  containers_[container].reporter = kNoWorker;
}

// What the gain follows is real change. The rest is noise.
float Loads::noise() const { return kNoise * jitter_ * (1 - gain_); }

}  // namespace tessera::planner
