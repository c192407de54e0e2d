#include "orchestrator/planner/sizing.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace tessera::planner {
namespace {

// Workers are given up only if the rest would stay under this part of the target.
constexpr float kShrinkMargin = 0.8F;
// A unit lighter than this part of the target fits into any gap, and need not be packed.
constexpr float kSand = 0.05F;

struct Bin {
  Load load;
  float room = 0;
  bool used = false;
};

// What a dry run has to find room for.
struct Cargo {
  // By slot: what is pinned there.
  std::vector<Load> pinned;
  std::vector<bool> has_pin;
  std::size_t dedicated = 0;
  // Heaviest first.
  std::vector<Load> lumps;
  Load sand;
};

Cargo CargoOf(const Survey& survey) {
  const Problem& problem = survey.problem;
  Cargo cargo{.pinned = std::vector<Load>(problem.workers.size()),
              .has_pin = std::vector<bool>(problem.workers.size())};
  std::vector<bool> counted(problem.units.size());
  for (const Party& party : survey.parties) {
    const auto pinned = std::ranges::find_if(
        party.members, [&](Index member) { return survey.PinOf(member) != kNoSlot; });
    const bool dedicated = survey.IsDedicated(party);
    if (dedicated) ++cargo.dedicated;
    if (!dedicated && pinned == party.members.end()) continue;
    for (const Index member : party.members) {
      counted[member] = true;
      if (dedicated) continue;
      cargo.pinned[survey.PinOf(*pinned)] += problem.units[member].load;
      cargo.has_pin[survey.PinOf(*pinned)] = true;
    }
  }
  for (Index unit = 0; unit < problem.units.size(); ++unit) {
    const Load& load = problem.units[unit].load;
    if (counted[unit]) continue;
    if (load.Peak() < kSand * problem.target_utilization) {
      cargo.sand += load;
    } else {
      cargo.lumps.push_back(load);
    }
  }
  std::ranges::sort(cargo.lumps, std::greater(), &Load::Peak);
  return cargo;
}

// Those that pins keep in use, and then the largest first.
std::vector<Bin> BinsOf(const Fleet& fleet, const Cargo& cargo, float target) {
  std::vector<Bin> bins;
  for (Slot slot = 0; slot < fleet.workers.size(); ++slot) {
    if (fleet.workers[slot].leaving) continue;
    bins.push_back(
        {cargo.pinned[slot], target * fleet.workers[slot].capacity, cargo.has_pin[slot]});
  }
  std::ranges::sort(bins, std::greater(),
                    [](const Bin& bin) { return std::pair(bin.used, bin.room); });
  return bins;
}

// First fit. A lump too heavy for any worker gets one to itself.
void Pack(const Load& lump, float target, std::vector<Bin>& bins) {
  auto bin = std::ranges::find_if(bins, [&](const Bin& candidate) {
    return !candidate.used || (candidate.load + lump).Peak() <= candidate.room;
  });
  if (bin == bins.end()) bin = bins.insert(bin, {.room = target});
  bin->load += lump;
  bin->used = true;
}

// Fills the gaps, and then further workers, one component at a time.
std::size_t CountWithSand(std::span<const Bin> bins, const Load& sand, float target) {
  auto count = static_cast<std::size_t>(std::ranges::count_if(bins, &Bin::used));
  for (const auto component : {&Load::simulation, &Load::replication, &Load::gateway}) {
    double left = sand.*component;
    std::size_t filled = 0;
    for (; filled < bins.size() && left > 0; ++filled) {
      if (bins[filled].load.Peak() <= bins[filled].room)
        left -= bins[filled].room - bins[filled].load.*component;
    }
    count =
        std::max(count, filled + static_cast<std::size_t>(std::ceil(std::max(left, 0.0) / target)));
  }
  return count;
}

std::size_t WorkersFor(const Fleet& fleet, const Cargo& cargo, float target) {
  std::vector<Bin> bins = BinsOf(fleet, cargo, target);
  for (const Load& lump : cargo.lumps) {
    if (bins.size() < kMostDesiredWorkers) Pack(lump, target, bins);
  }
  const std::size_t shared = std::max<std::size_t>(CountWithSand(bins, cargo.sand, target), 1);
  return std::min(shared + cargo.dedicated, kMostDesiredWorkers);
}

}  // namespace

std::size_t Sizer::Update(const Survey& survey, bool deserted, Instant now) {
  const std::size_t present =
      std::ranges::count(survey.fleet.workers, false, &FleetWorker::leaving);
  largest_fleet_ = std::max(largest_fleet_, present);
  const std::size_t desired = desired_.value_or(largest_fleet_);
  if (!survey.problem.loads_measured && !deserted) {
    growth_.reset();
    shrinkage_.reset();
    return desired;
  }
  const Cargo cargo = CargoOf(survey);
  const float target = survey.problem.target_utilization;
  const std::size_t needed = WorkersFor(survey.fleet, cargo, target);
  const std::size_t ample = WorkersFor(survey.fleet, cargo, kShrinkMargin * target);

  if (needed <= desired) {
    growth_.reset();
  } else {
    growth_ =
        growth_ ? Call{growth_->since, std::min(growth_->workers, needed)} : Call{now, needed};
  }
  if (ample >= desired) {
    shrinkage_.reset();
  } else {
    shrinkage_ = shrinkage_ ? Call{shrinkage_->since, std::max(shrinkage_->workers, ample)}
                            : Call{now, ample};
  }
  if (growth_ && now - growth_->since >= kGrowAfter) {
    desired_ = growth_->workers;
    growth_.reset();
  } else if (shrinkage_ && now - shrinkage_->since >= shrink_after_) {
    desired_ = shrinkage_->workers;
    shrinkage_.reset();
  }
  return desired_.value_or(desired);
}

}  // namespace tessera::planner
