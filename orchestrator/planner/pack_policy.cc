// The `pack` policy: uses the fewest workers that stay under the target utilization.

#include <algorithm>
#include <tuple>

#include "absl/container/btree_map.h"
#include "orchestrator/planner/policy.h"
#include "orchestrator/planner/regions.h"

namespace tessera::planner {
namespace {

// Workers are filled only to this part of the target, so that noise does not push them over it.
constexpr float kFill = 0.9F;

// Of the workers with room for a unit, the one that it has most traffic with, or else the fullest.
Slot BestFit(const Problem& problem, Index unit) {
  const auto fits = [&](Slot slot) {
    if (!problem.IsOpen(slot) || slot == problem.owners[unit]) return false;
    const Problem::Worker& worker = problem.workers[slot];
    return (worker.load + problem.units[unit].load).Peak() <=
           kFill * problem.target_utilization * worker.capacity;
  };
  absl::btree_map<Slot, float> traffic;
  for (const Link& link : problem.graph->LinksOf(unit)) {
    if (fits(problem.owners[link.to])) traffic[problem.owners[link.to]] += link.traffic;
  }
  if (!traffic.empty()) {
    return std::max_element(traffic.begin(), traffic.end(),
                            [](const auto& a, const auto& b) { return a.second < b.second; })
        ->first;
  }
  const auto rank = [&](Slot slot) {
    return std::pair(problem.workers[slot].load.Peak(), problem.workers[slot].capacity);
  };
  Slot best = kNoSlot;
  for (Slot slot = 0; slot < problem.workers.size(); ++slot) {
    if (fits(slot) && (best == kNoSlot || rank(slot) > rank(best))) best = slot;
  }
  return best;
}

Slot IdlestOf(const Problem& problem) {
  const auto idlest = std::ranges::min_element(
      problem.workers, {},
      [](const Problem::Worker& worker) { return std::pair(!worker.open, worker.utilization()); });
  return static_cast<Slot>(idlest - problem.workers.begin());
}

void SortHeaviestFirst(std::vector<Index>& units, const Problem& problem) {
  std::ranges::sort(units, {},
                    [&](Index unit) { return std::pair(-problem.units[unit].load.Peak(), unit); });
}

// One balancing pass, on its own copy of the problem.
class Packer {
 public:
  explicit Packer(const Problem& problem) : problem_(problem), units_(problem.workers.size()) {
    for (Index unit = 0; unit < problem.units.size(); ++unit) {
      if (problem.IsOpen(problem.owners[unit]) && problem.units[unit].containers > 0) {
        units_[problem.owners[unit]].push_back(unit);
      }
    }
  }

  std::vector<Decision> Run() {
    for (Slot slot = 0; slot < units_.size(); ++slot) Relieve(slot);
    if (decisions_.empty()) EmptyLightest();
    return std::move(decisions_);
  }

 private:
  void Decide(Index unit, Slot to, const char* reason) {
    problem_.budget.spent += problem_.units[unit].containers;
    decisions_.push_back({unit, to, reason});
  }

  void Relieve(Slot giver) {
    const auto is_over = [&] {
      return problem_.workers[giver].utilization() > problem_.target_utilization;
    };
    if (!is_over()) return;
    SortHeaviestFirst(units_[giver], problem_);
    for (const Index unit : units_[giver]) {
      if (!is_over() || problem_.units[unit].load.Peak() <= 0) break;
      if (!problem_.CanMove(unit) || !problem_.budget.Allows(problem_.units[unit].containers))
        continue;
      const Slot to = BestFit(problem_, unit);
      if (to == kNoSlot) continue;
      problem_.Move(unit, to);
      Decide(unit, to, "its worker is over the target utilization");
    }
  }

  // Begins to empty the lightest worker that can be, if all that it has fits on the others in use.
  void EmptyLightest() {
    Slot giver = kNoSlot;
    const auto is_fixed = [&](Index unit) {
      return problem_.units[unit].mobility == Mobility::kFixed;
    };
    const auto rank = [&](Slot slot) {
      return std::pair(problem_.workers[slot].load.Peak(), units_[slot].size());
    };
    for (Slot slot = 0; slot < units_.size(); ++slot) {
      if (units_[slot].empty()) {
        problem_.workers[slot].open = false;
      } else if (std::ranges::none_of(units_[slot], is_fixed) &&
                 (giver == kNoSlot || rank(slot) <= rank(giver))) {
        giver = slot;
      }
    }
    if (giver == kNoSlot) return;
    SortHeaviestFirst(units_[giver], problem_);
    for (const Index unit : units_[giver]) {
      const Slot to = BestFit(problem_, unit);
      if (to == kNoSlot) {
        decisions_.clear();
        return;
      }
      if (problem_.CanMove(unit) && problem_.budget.Allows(problem_.units[unit].containers)) {
        Decide(unit, to, "empties a worker that is not needed");
      }
      problem_.Move(unit, to);
    }
  }

  Problem problem_;
  // By the slot that they began on.
  std::vector<std::vector<Index>> units_;
  std::vector<Decision> decisions_;
};

// Counts say nothing about utilization, so until loads are measured it only shares out orphans.
class PackPolicy final : public Policy {
 public:
  std::string_view name() const override { return "pack"; }

  void Place(Problem& problem) const override {
    if (!problem.loads_measured) {
      PlaceInRegions(problem);
      return;
    }
    std::vector<Index> units = problem.Unplaced();
    SortHeaviestFirst(units, problem);
    for (const Index unit : units) {
      const Slot to = BestFit(problem, unit);
      problem.Move(unit, to != kNoSlot ? to : IdlestOf(problem));
    }
  }

  Proposal Balance(const Problem& problem) const override {
    return problem.loads_measured ? Proposal{Packer(problem).Run()} : Proposal{};
  }

  std::string WhyStays(const Problem& problem, Index unit) const override {
    if (!problem.loads_measured) return WhyRests(problem);
    return problem.workers[problem.owners[unit]].utilization() > problem.target_utilization
               ? "its worker is over the target utilization, but no other has room, or other moves "
                 "come first"
               : "its worker is under the target utilization, and is not being emptied";
  }

  std::string WhyRests(const Problem& problem) const override {
    if (!problem.loads_measured) return "no load is measured, so there is nothing to pack by";
    const bool is_any_over = std::ranges::any_of(problem.workers, [&](const auto& worker) {
      return worker.open && worker.utilization() > problem.target_utilization;
    });
    return is_any_over ? "a worker is over the target utilization, but has nothing that can move "
                         "and that another has room for"
                       : "no worker is over the target utilization, and none can be emptied";
  }
};

}  // namespace

std::unique_ptr<Policy> MakePackPolicy() { return std::make_unique<PackPolicy>(); }

}  // namespace tessera::planner
