// The `curve` policy: gives each worker an equal run of a Morton curve through the world.

#include <algorithm>
#include <cmath>
#include <utility>

#include "orchestrator/planner/policy.h"

namespace tessera::planner {
namespace {

constexpr int kBitsPerAxis = 20;
constexpr std::array kAxes = {&Vec3::y, &Vec3::z, &Vec3::x};

// The units that are on open workers or are to be placed, in the curve's order.
std::vector<Index> AlongCurve(const Problem& problem) {
  std::vector<Index> units = problem.Unplaced();
  for (Index unit = 0; unit < problem.units.size(); ++unit) {
    if (problem.IsOpen(problem.owners[unit]) && problem.units[unit].containers > 0)
      units.push_back(unit);
  }
  std::vector<Vec3> centers;
  centers.reserve(units.size());
  for (const Index unit : units) centers.push_back(problem.center_of(unit));
  if (units.empty()) return units;

  Vec3 low;
  double extent = 1;
  for (const auto axis : kAxes) {
    const auto [least, most] = std::ranges::minmax(centers, {}, axis);
    low.*axis = least.*axis;
    extent = std::max(extent, most.*axis - least.*axis);
  }
  std::vector<std::pair<std::uint64_t, Index>> codes;
  codes.reserve(units.size());
  for (std::size_t position = 0; position < units.size(); ++position) {
    const Vec3 place = (centers[position] - low) * (((1 << kBitsPerAxis) - 1) / extent);
    std::uint64_t code = 0;
    for (int bit = kBitsPerAxis - 1; bit >= 0; --bit) {
      for (const auto axis : kAxes)
        code = code << 1 | (static_cast<std::uint64_t>(place.*axis) >> bit & 1);
    }
    codes.emplace_back(code, units[position]);
  }
  std::ranges::sort(codes);
  std::ranges::transform(codes, units.begin(), [](const auto& code) { return code.second; });
  return units;
}

// The open workers, by the middle of what they own of the curve. Those with nothing come last.
std::vector<Slot> WorkersAlong(std::span<const Index> curve, const Problem& problem) {
  std::vector<std::vector<std::size_t>> positions(problem.workers.size());
  for (std::size_t position = 0; position < curve.size(); ++position) {
    const Slot owner = problem.owners[curve[position]];
    if (owner != kNoSlot) positions[owner].push_back(position);
  }
  std::vector<Slot> workers;
  for (Slot slot = 0; slot < problem.workers.size(); ++slot) {
    if (problem.workers[slot].open) workers.push_back(slot);
  }
  std::ranges::sort(workers, {}, [&](Slot slot) {
    const std::vector<std::size_t>& own = positions[slot];
    return std::pair(own.empty() ? curve.size() : own[own.size() / 2], slot);
  });
  return workers;
}

// Gives each free unit to the worker in whose run it lies.
void CutIntoRuns(Problem& problem) {
  const std::vector<Index> curve = AlongCurve(problem);
  const std::vector<Slot> workers = WorkersAlong(curve, problem);
  double total = 0;
  for (const Index unit : curve) total += problem.units[unit].load.Peak();
  const auto weight_of = [&, by_count = total <= 0](Index unit) -> double {
    return by_count ? 1 : problem.units[unit].load.Peak();
  };
  if (total <= 0) total = static_cast<double>(curve.size());
  double capacity = 0;
  for (const Slot slot : workers) capacity += problem.workers[slot].capacity;

  auto worker = workers.begin();
  const auto run_length = [&] { return total * problem.workers[*worker].capacity / capacity; };
  double room = run_length();
  for (const Index unit : curve) {
    while (weight_of(unit) / 2 > room && worker + 1 != workers.end()) {
      ++worker;
      room += run_length();
    }
    room -= weight_of(unit);
    if (problem.units[unit].mobility == Mobility::kFree) problem.Move(unit, *worker);
  }
}

// The furthest that an open worker is from its share, as a fraction of that.
float UnevennessOf(const Problem& problem, float share) {
  float furthest = 0;
  for (const Problem::Worker& worker : problem.workers) {
    if (worker.open) furthest = std::max(furthest, std::abs(worker.utilization() / share - 1));
  }
  return furthest;
}

class CurvePolicy final : public Policy {
 public:
  std::string_view name() const override { return "curve"; }

  void Place(Problem& problem) const override { CutIntoRuns(problem); }

  Proposal Balance(const Problem& problem) const override {
    const float share = problem.FairShare();
    if (share <= 0) return {};
    const float unevenness = UnevennessOf(problem, share);
    if (unevenness <= problem.tolerance) return {};
    Problem runs = problem;
    CutIntoRuns(runs);
    if (UnevennessOf(runs, share) > unevenness - std::max(problem.tolerance / 2, problem.noise))
      return {};

    std::vector<Index> strays;
    for (Index unit = 0; unit < problem.units.size(); ++unit) {
      if (runs.owners[unit] != problem.owners[unit]) strays.push_back(unit);
    }
    std::ranges::sort(
        strays, {}, [&](Index unit) { return std::pair(-problem.units[unit].load.Peak(), unit); });
    std::vector<Decision> decisions;
    for (const Index unit : strays) {
      if (!runs.budget.Allows(problem.units[unit].containers)) continue;
      runs.budget.spent += problem.units[unit].containers;
      decisions.push_back(
          {unit, runs.owners[unit], "it lies in another worker's run of the curve"});
    }
    return {std::move(decisions)};
  }

  std::string WhyStays(const Problem& problem, Index /*unit*/) const override {
    const float share = problem.FairShare();
    return share <= 0 || UnevennessOf(problem, share) <= problem.tolerance
               ? "every worker is within the tolerance"
               : "cutting the curve anew would not help, or leaves it in its worker's run";
  }
};

}  // namespace

std::unique_ptr<Policy> MakeCurvePolicy() { return std::make_unique<CurvePolicy>(); }

}  // namespace tessera::planner
