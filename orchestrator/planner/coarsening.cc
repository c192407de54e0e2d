// Searches a problem at several scales.

#include <algorithm>
#include <numeric>

#include "orchestrator/planner/search.h"

namespace tessera::planner {
namespace {

// No merged unit is heavier than this part of a share.
constexpr float kHeaviestMerge = 0.2F;
// Merging stops when a round leaves more than this part of the movable units.
constexpr double kLeastShrinkage = 0.8;

// For each scale of each round.
constexpr std::int64_t kEffortPerUnit = 2000;
constexpr std::int64_t kMostEffort = 1'000'000;
constexpr int kRounds = 2;
// While moves are free, the load is made more even than it will be worth keeping it.
constexpr float kTightening = 0.6F;

// The unmerged neighbour that a unit has most traffic with for its weight, or else the unit itself.
Index PartnerOf(Index unit, const Problem& problem, std::span<const Index> numbers, float limit) {
  Index partner = unit;
  float strongest = 0;
  for (const Link& link : problem.graph->LinksOf(unit)) {
    if (numbers[link.to] != kNoIndex || !problem.CanMove(link.to) ||
        problem.owners[link.to] != problem.owners[unit])
      continue;
    const float weight = (problem.units[unit].load + problem.units[link.to].load).Peak();
    const float tie = link.traffic / (weight + limit / 100);
    if (weight > limit || tie <= strongest) continue;
    strongest = tie;
    partner = link.to;
  }
  return partner;
}

// Merges movable units in pairs, and each worker's others into one. Returns their new indices.
std::vector<Index> Coarsen(const Problem& fine, float limit, Problem& coarse) {
  std::vector<Index> numbers(fine.units.size(), kNoIndex);
  coarse.units.assign(fine.workers.size(), {.mobility = Mobility::kFixed});
  coarse.owners.resize(fine.workers.size());
  std::iota(coarse.owners.begin(), coarse.owners.end(), 0);
  for (Index unit = 0; unit < fine.units.size(); ++unit) {
    if (fine.owners[unit] == kNoSlot) continue;
    if (!fine.CanMove(unit)) {
      numbers[unit] = fine.owners[unit];
    } else if (numbers[unit] == kNoIndex) {
      const Index partner = PartnerOf(unit, fine, numbers, limit);
      numbers[unit] = numbers[partner] = coarse.units.size();
      coarse.units.emplace_back();
      coarse.owners.push_back(fine.owners[unit]);
    }
    coarse.units[numbers[unit]].load += fine.units[unit].load;
  }
  return numbers;
}

std::int64_t CountMovable(const Problem& problem) {
  return std::ranges::count(problem.units, Mobility::kFree, &Unit::mobility);
}

// Leaves the best layout found in the problem's `owners`. Its workers' loads fall out of date.
void Refine(Problem& problem, float share) {
  Problem coarse{.workers = problem.workers, .tolerance = problem.tolerance, .seed = problem.seed};
  const std::vector<Index> numbers =
      Coarsen(problem, kHeaviestMerge * share * problem.LargestCapacity(), coarse);
  const std::int64_t movable = CountMovable(problem);
  if (static_cast<double>(CountMovable(coarse)) < kLeastShrinkage * static_cast<double>(movable)) {
    const Graph graph(coarse.units.size(), problem.graph->Renumbered(numbers));
    coarse.graph = &graph;
    Refine(coarse, share);
    for (Index unit = 0; unit < numbers.size(); ++unit) {
      if (numbers[unit] != kNoIndex) problem.owners[unit] = coarse.owners[numbers[unit]];
    }
  }
  problem.owners = Search(problem, {.share = share},
                          std::min<std::int64_t>(kEffortPerUnit * movable, kMostEffort))
                       .owners;
}

}  // namespace

std::vector<Slot> SearchCoarseToFine(const Problem& problem, float share) {
  Problem trial = problem;
  trial.budget = {};
  trial.tolerance *= kTightening;
  for (int round = 0; round < kRounds; ++round) {
    Refine(trial, share);
    ++trial.seed;
  }
  return std::move(trial.owners);
}

}  // namespace tessera::planner
