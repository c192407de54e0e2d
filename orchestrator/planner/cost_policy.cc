// The `cost` policy: weighs balance, the traffic between workers and the price of each move.

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "orchestrator/planner/policy.h"
#include "orchestrator/planner/regions.h"
#include "orchestrator/planner/search.h"

namespace tessera::planner {
namespace {

// How many moves a pass may weigh. It takes a few milliseconds.
constexpr std::int64_t kEffort = 250'000;

// A plan is plainly worth it if it brings some worker nearer its share by this part of the
// tolerance, over and above the noise, or saves this part of the traffic between workers.
constexpr float kPlainLevelling = 0.4F;
constexpr float kPlainSaving = 0.2F;

// The price of moving load stays within these. It is 1 at a drift of kDriftStep for each worker.
constexpr float kLeastLoadPrice = 0.6F;
constexpr float kMostLoadPrice = 4;
constexpr float kDriftStep = 3.3e-4F;
// Even an empty container takes some work to move.
constexpr float kContainerPrice = 0.5F;
// Imbalance is counted in tolerances. So prices fall with a wider one, or no move would ever pay.
constexpr float kUsualTolerance = 0.1F;

// What a move gains lasts only until the load shifts again, so a restless world pays more for one.
// So does a small fleet, which has balance to spare: the busiest of a few is nearer the mean.
Prices PricesFor(const Problem& problem, float share) {
  const auto workers =
      static_cast<float>(std::ranges::count_if(problem.workers, &Problem::Worker::open));
  const float price =
      std::clamp(problem.drift / workers / kDriftStep, kLeastLoadPrice, kMostLoadPrice);
  const float discount = kUsualTolerance / std::max(problem.tolerance, kUsualTolerance);
  return {.share = share, .load = price * discount, .containers = kContainerPrice * discount};
}

int PercentOf(float part, float whole) {
  return static_cast<int>(std::lround(std::min(100 * part / whole, 1e9F)));
}

// How far each open worker is from its share, from the idlest to the busiest. By rank, so that
// handing an overload to another worker shows as no change.
std::vector<float> DistancesOf(std::span<const Problem::Worker> workers, float share) {
  std::vector<float> distances;
  for (const Problem::Worker& worker : workers) {
    if (worker.open) distances.push_back(worker.utilization() / share - 1);
  }
  std::ranges::sort(distances);
  for (float& distance : distances) distance = std::abs(distance);
  return distances;
}

float LevellingWorthOf(std::span<const Decision> decisions, const Problem& problem, float share) {
  std::vector<Problem::Worker> workers = problem.workers;
  MoveBudget budget = problem.budget;
  for (const Decision& decision : decisions) {
    const Unit& unit = problem.units[decision.unit];
    workers[problem.owners[decision.unit]].load -= unit.load;
    workers[decision.to].load += unit.load;
    budget.spent += unit.containers;
  }
  const std::vector<float> before = DistancesOf(problem.workers, share);
  const std::vector<float> after = DistancesOf(workers, share);
  // However noisy the reports, a gap of half a share is real.
  const float noise = std::min(problem.noise, 0.5F);
  float worth = 0;
  for (std::size_t rank = 0; rank < before.size(); ++rank) {
    const float gain = before[rank] - after[rank];
    // A small budget makes every step small, however far there is to go.
    if (gain > 0 && !budget.Allows(1) && after[rank] > problem.tolerance + noise) return 1;
    worth = std::max(
        worth, (gain - noise) / (kPlainLevelling * std::max(problem.tolerance, kLeastTolerance)));
  }
  return worth;
}

// By how much a unit's traffic with other workers would fall if it alone went to `to`.
float TrafficSaved(const Problem& problem, std::span<const Slot> owners, Index unit, Slot to) {
  float saved = 0;
  for (const Link& link : problem.graph->LinksOf(unit)) {
    if (owners[link.to] == to) saved += link.traffic;
    if (owners[link.to] == problem.owners[unit]) saved -= link.traffic;
  }
  return saved;
}

std::string ReasonFor(const Problem& problem, std::span<const Slot> owners, Index unit,
                      float share) {
  const int giver = PercentOf(problem.workers[problem.owners[unit]].utilization(), share);
  const int taker = PercentOf(problem.workers[owners[unit]].utilization(), share);
  const bool is_gap = static_cast<float>(giver - taker) > 100 * problem.tolerance / 2;
  if (!is_gap && TrafficSaved(problem, owners, unit, owners[unit]) > 0) {
    return "shortens the seams: it has more traffic with its new worker than with its old";
  }
  return absl::StrCat(giver > taker ? "evens out load" : "makes room for another move",
                      ": from a worker at ", giver, "% of its share to one at ", taker, "%");
}

class CostPolicy final : public Policy {
 public:
  std::string_view name() const override { return "cost"; }

  void Place(Problem& problem) const override {
    PlaceInRegions(problem);
    const float share = problem.FairShare();
    if (!problem.traffic_measured || share <= 0) return;
    const std::vector<Slot> owners = SearchCoarseToFine(problem, share);
    for (Index unit = 0; unit < owners.size(); ++unit) {
      if (owners[unit] != problem.owners[unit]) problem.Move(unit, owners[unit]);
    }
  }

  Proposal Balance(const Problem& problem) const override {
    const float share = problem.FairShare();
    if (share <= 0) return {};
    const Outcome outcome = Search(problem, PricesFor(problem, share), kEffort);
    const std::vector<Slot>& owners = outcome.owners;

    std::vector<Decision> decisions;
    for (Index unit = 0; unit < owners.size(); ++unit) {
      if (owners[unit] == problem.owners[unit]) continue;
      decisions.push_back({unit, owners[unit], ReasonFor(problem, owners, unit, share)});
    }
    const float worth =
        std::max(LevellingWorthOf(decisions, problem, share), outcome.traffic_saved / kPlainSaving);
    return {std::move(decisions), std::min(worth, 1.0F)};
  }

  std::string WhyStays(const Problem& problem, Index unit) const override {
    const float share = problem.FairShare();
    const float load = problem.units[unit].load.Peak();
    if (load <= 0 || share <= 0) return "it has no load";
    if (load > share * problem.LargestCapacity() * (1 + problem.tolerance)) {
      return problem.units[unit].containers > 1
                 ? "with those bound to it, it is more than any worker's share"
                 : "it alone is more than any worker's share";
    }
    return absl::StrFormat(
        "no move of it gains enough in balance or seam traffic to pay its price; it is %d%% of a "
        "share, on a worker at %d%%",
        PercentOf(load, share),
        PercentOf(problem.workers[problem.owners[unit]].utilization(), share));
  }
};

}  // namespace

std::unique_ptr<Policy> MakeCostPolicy() { return std::make_unique<CostPolicy>(); }

}  // namespace tessera::planner
