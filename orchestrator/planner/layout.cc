#include "orchestrator/planner/layout.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace tessera::planner {
namespace {

// A worker's cost grows with the square of its distance from its share, counted in tolerances. It
// grows faster outside a band, which ends sooner above, since players notice the busiest worker.
constexpr float kDistanceCost = 0.08F;
constexpr float kOutlierCost = 2;
constexpr float kBandAbove = 0.3F;
constexpr float kBandBelow = 1;

// What one worker's part of the traffic between workers costs. So that a mesh with next to none
// does not chase it, a part of all traffic is counted in.
constexpr float kSeamCost = 2;
constexpr float kLeastCut = 0.03F;

}  // namespace

Layout::Layout(const Problem& problem, const Prices& prices)
    : problem_(problem),
      heaviest_(prices.share * problem.LargestCapacity()),
      tolerances_per_share_(1 / std::max(problem.tolerance, kLeastTolerance)),
      owners_(problem.owners),
      workers_(problem.workers.size()),
      budget_(problem.budget) {
  float open_workers = 0;
  float capacity = 0;
  for (Slot slot = 0; slot < workers_.size(); ++slot) {
    workers_[slot].scale = 1 / (prices.share * problem.workers[slot].capacity);
    if (!problem.workers[slot].open) continue;
    ++open_workers;
    capacity += problem.workers[slot].capacity;
  }
  FindBorders();
  for (Worker& worker : workers_) worker.cost = CostAt(worker.load.Peak() * worker.scale);
  price_per_load_ = prices.load * open_workers / (prices.share * capacity);
  price_per_container_ = prices.containers * open_workers / static_cast<float>(owners_.size());
  if (cut_ > 0) price_per_traffic_ = kSeamCost * open_workers / cut_;
}

void Layout::FindBorders() {
  double cut = 0;
  double all = 0;
  // The last unit to have been found next to each worker.
  std::vector<Index> listed(workers_.size(), kNoIndex);
  for (Index unit = 0; unit < owners_.size(); ++unit) {
    const Slot owner = owners_[unit];
    if (owner == kNoSlot) continue;
    workers_[owner].load += LoadOf(unit);
    float traffic = 0;
    for (const Link& link : problem_.graph->LinksOf(unit)) {
      traffic += link.traffic;
      const Slot other = owners_[link.to];
      if (other == owner || other == kNoSlot) continue;
      cut += link.traffic;
      if (listed[other] == unit || !problem_.CanMove(unit) || !problem_.IsOpen(other)) continue;
      listed[other] = unit;
      workers_[owner].border.push_back({unit, other});
      workers_[other].border.push_back({unit, other});
    }
    all += traffic;
  }
  // Each seam was counted from both ends.
  cut_ = static_cast<float>((cut + kLeastCut * all) / 2);
}

Load Layout::LoadOf(Index unit) const {
  const Load& load = problem_.units[unit].load;
  return load.Peak() > heaviest_ ? load * (heaviest_ / load.Peak()) : load;
}

float Layout::CostAt(float level) const {
  const float distance = (level - 1) * tolerances_per_share_;
  const float outside = distance - std::clamp(distance, -kBandBelow, kBandAbove);
  return kDistanceCost * distance * distance + kOutlierCost * outside * outside;
}

float Layout::SeamGainOf(Move move) const {
  const Slot from = owners_[move.unit];
  float saved = 0;
  for (const Link& link : problem_.graph->LinksOf(move.unit)) {
    const Slot other = owners_[link.to];
    saved += link.traffic * static_cast<float>(int{other == move.to} - int{other == from});
  }
  const Unit& unit = problem_.units[move.unit];
  const float price = price_per_load_ * std::min(unit.load.Peak(), heaviest_) +
                      price_per_container_ * static_cast<float>(unit.containers);
  const Slot origin = problem_.owners[move.unit];
  const int refunds = int{move.to == origin} - int{from == origin};
  return saved * price_per_traffic_ + price * static_cast<float>(refunds);
}

float Layout::GainOf(Move move) const {
  const Worker& giver = workers_[owners_[move.unit]];
  const Worker& taker = workers_[move.to];
  const Load load = LoadOf(move.unit);
  const float relief = giver.cost - CostAt((giver.load - load).Peak() * giver.scale);
  const float burden = CostAt((taker.load + load).Peak() * taker.scale) - taker.cost;
  return relief - burden + SeamGainOf(move);
}

float Layout::TrafficSaved() const {
  const std::vector<Slot>& before = problem_.owners;
  float saved = 0;
  for (Index unit = 0; unit < owners_.size(); ++unit) {
    if (owners_[unit] == before[unit]) continue;
    for (const Link& link : problem_.graph->LinksOf(unit)) {
      const bool counted = link.to < unit && owners_[link.to] != before[link.to];
      if (counted) continue;
      if (before[unit] != before[link.to]) saved += link.traffic;
      if (owners_[unit] != owners_[link.to]) saved -= link.traffic;
    }
  }
  return cut_ > 0 ? saved / cut_ : 0;
}

void Layout::Shift(Move move) {
  const Slot from = std::exchange(owners_[move.unit], move.to);
  const Slot origin = problem_.owners[move.unit];
  if (from == origin) budget_.spent += problem_.units[move.unit].containers;
  if (move.to == origin) budget_.spent -= problem_.units[move.unit].containers;
  workers_[from].load -= LoadOf(move.unit);
  workers_[move.to].load += LoadOf(move.unit);
  for (const Slot slot : {from, move.to}) workers_[slot].cost = CostAt(LevelOf(slot));
}

void Layout::AddToBorders(Move move) {
  if (owners_[move.unit] == move.to || !problem_.CanMove(move.unit) || !problem_.IsOpen(move.to))
    return;
  for (const Slot slot : {owners_[move.unit], move.to}) {
    workers_[slot].border.push_back(move);
    lengthened_.push_back(slot);
  }
}

void Layout::Apply(Move move) {
  gain_ += GainOf(move);
  seam_gain_ += SeamGainOf(move);
  reversals_.push_back({move.unit, owners_[move.unit]});
  Shift(move);
  Slot last = kNoSlot;
  for (const Link& link : problem_.graph->LinksOf(move.unit)) {
    AddToBorders({link.to, move.to});
    if (std::exchange(last, owners_[link.to]) != owners_[link.to]) AddToBorders({move.unit, last});
  }
}

void Layout::Keep() {
  gain_ = 0;
  seam_gain_ = 0;
  reversals_.clear();
  lengthened_.clear();
}

void Layout::Undo() {
  for (const Move move : std::views::reverse(reversals_)) Shift(move);
  for (const Slot slot : lengthened_) workers_[slot].border.pop_back();
  Keep();
}

}  // namespace tessera::planner
