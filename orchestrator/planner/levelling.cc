#include "orchestrator/planner/levelling.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"

namespace tessera::planner {
namespace {

// A move that makes an island must gain this many times more than one along a border.
constexpr double kIslandPenalty = 4;

// The load that each accepting worker would have if all that can be shared were. A worker that is
// stuck above it, with one huge unit or with held ones, does not raise the others' share.
double FairShare(const Problem& problem) {
  std::vector<double> held(problem.workers.size());
  std::vector<double> stuck(problem.workers.size());
  for (const Unit& unit : problem.units) {
    if (unit.held) held[unit.owner] += unit.load;
    stuck[unit.owner] = std::max({stuck[unit.owner], held[unit.owner], unit.load});
  }
  double shared = 0;
  std::vector<double> floors;
  for (Slot slot = 0; slot < problem.workers.size(); ++slot) {
    if (!problem.workers[slot].accepting) continue;
    shared += problem.workers[slot].load;
    floors.push_back(stuck[slot]);
  }
  std::ranges::sort(floors);
  while (floors.size() > 1 && floors.back() > shared / static_cast<double>(floors.size())) {
    shared -= floors.back();
    floors.pop_back();
  }
  return std::max(0.0, shared / static_cast<double>(floors.size()));
}

// One greedy pass: the busiest worker gives its best unit, until none has one worth giving.
class Leveller {
 public:
  Leveller(const Problem& problem, MoveBudget budget)
      : problem_(problem),
        budget_(budget),
        share_(FairShare(problem)),
        low_(share_ * (1 - problem.tolerance)),
        high_(share_ * (1 + problem.tolerance)),
        workers_(problem.workers),
        owners_(problem.owners),
        unit_of_(problem.owners.size(), kNoUnit),
        movable_(problem.workers.size()),
        territory_(problem.workers.size()) {
    for (std::size_t index = 0; index < problem.units.size(); ++index) {
      const Unit& unit = problem.units[index];
      if (unit.held || unit.waiting || unit.load <= 0) continue;
      movable_[unit.owner].push_back(index);
      for (const Index container : unit.containers) unit_of_[container] = index;
    }
    for (std::uint32_t index = 0; index < owners_.size(); ++index) {
      if (owners_[index] != kNoSlot) territory_[owners_[index]].push_back(index);
    }
    for (Slot slot = 0; slot < workers_.size(); ++slot) {
      if (workers_[slot].accepting) accepting_.push_back(slot);
    }
  }

  std::vector<Decision> Run() {
    const auto load_of = [this](Slot slot) { return workers_[slot].load; };
    std::vector<Decision> decisions;
    std::vector<Slot> donors = accepting_;
    while (budget_.containers > 0 && !donors.empty()) {
      const Slot busiest = std::ranges::max(donors, {}, load_of);
      const Slot idlest = std::ranges::min(accepting_, {}, load_of);
      if (load_of(busiest) <= high_ && load_of(idlest) >= low_) break;

      Candidate best = BestFrom(busiest, idlest);
      if (best.unit == kNoUnit) {
        std::erase(donors, busiest);
        continue;
      }
      if (load_of(busiest) <= high_) ConsiderBorderOf(idlest, best);
      decisions.push_back(Apply(best));
    }
    return decisions;
  }

 private:
  static constexpr std::size_t kNoUnit = -1;

  struct Candidate {
    std::size_t unit = kNoUnit;
    Slot to = kNoSlot;
    double score = 0;
  };

  // How much the larger of the two loads would fall, or zero if the move is not to be made.
  double GainOf(const Unit& unit, Slot to) const {
    const Problem::Worker& giver = workers_[unit.owner];
    const Problem::Worker& taker = workers_[to];
    if (!giver.accepting || !taker.accepting || !budget_.Allows(unit.containers.size())) return 0;
    if (giver.load <= high_ && taker.load >= low_) return 0;
    const double slack = share_ * problem_.tolerance / 2;
    // Passing the problem to a worker that was fine would take a second move to mend.
    if (giver.load <= share_ && giver.load - unit.load < share_ - slack) return 0;
    if (taker.load >= share_ && taker.load + unit.load > share_ + slack) return 0;

    const double headroom = giver.load - taker.load - unit.load;
    const double noise = std::sqrt(giver.jitter * giver.jitter + taker.jitter * taker.jitter);
    // However noisy the reports, a gap of half the giver's load is real.
    const double margin = std::max(slack, std::min(noise, giver.load / 2));
    return headroom > margin ? std::min(unit.load, headroom) : 0;
  }

  template <typename Visit>
  void ForEachNeighbour(const Unit& unit, Visit visit) const {
    for (const Index container : unit.containers) {
      for (const Index neighbour : problem_.NeighboursOf(container)) {
        visit(owners_[neighbour]);
      }
    }
  }

  // Higher for a move that shortens the seams: up to 3 for a unit that the taker surrounds.
  double ShapeOf(const Unit& unit, Slot to) const {
    int neighbours = 0;
    int joined = 0;
    int parted = 0;
    ForEachNeighbour(unit, [&](Slot owner) {
      ++neighbours;
      if (owner == to) ++joined;
      if (owner == unit.owner) ++parted;
    });
    const double shape = 2 + static_cast<double>(joined - parted) / std::max(neighbours, 1);
    return joined > 0 ? shape : shape / kIslandPenalty;
  }

  void Consider(std::size_t index, Slot to, Candidate& best) const {
    const Unit& unit = problem_.units[index];
    const double gain = GainOf(unit, to);
    if (gain <= 0) return;
    const double score = gain * ShapeOf(unit, to);
    if (score > best.score) best = {index, to, score};
  }

  // The best move from the giver to a neighbour or to the idlest worker. There is none if all the
  // units that it could give would together hardly relieve it.
  Candidate BestFrom(Slot giver, Slot idlest) const {
    Candidate best;
    double relief = 0;
    for (const std::size_t index : movable_[giver]) {
      const Unit& unit = problem_.units[index];
      if (GainOf(unit, idlest) <= 0) continue;
      relief += unit.load;
      Consider(index, idlest, best);
      ForEachNeighbour(unit, [&](Slot owner) {
        if (owner != kNoSlot && owner != giver && owner != idlest) Consider(index, owner, best);
      });
    }
    return relief >= workers_[giver].load * problem_.tolerance / 4 ? best : Candidate{};
  }

  // Lets an underused worker grow outwards, when no one in particular needs relief.
  void ConsiderBorderOf(Slot taker, Candidate& best) const {
    for (const Index container : territory_[taker]) {
      for (const Index neighbour : problem_.NeighboursOf(container)) {
        if (unit_of_[neighbour] != kNoUnit) Consider(unit_of_[neighbour], taker, best);
      }
    }
  }

  Decision Apply(const Candidate& move) {
    const Unit& unit = problem_.units[move.unit];
    double& giver = workers_[unit.owner].load;
    double& taker = workers_[move.to].load;
    std::string reason =
        absl::StrFormat("evens out load: from a worker at %.0f%% of its share to one at %.0f%%",
                        100 * giver / share_, 100 * taker / share_);
    giver -= unit.load;
    taker += unit.load;
    budget_.Spend(unit.containers.size());
    std::erase(movable_[unit.owner], move.unit);
    for (const Index container : unit.containers) {
      owners_[container] = move.to;
      unit_of_[container] = kNoUnit;
      territory_[move.to].push_back(container);
    }
    return {move.unit, move.to, std::move(reason)};
  }

  const Problem& problem_;
  MoveBudget budget_;
  // A worker between `low_` and `high_` is within the tolerance of its share.
  const double share_;
  const double low_;
  const double high_;
  std::vector<Problem::Worker> workers_;
  std::vector<Slot> accepting_;
  // By Index. Only units that may still move are listed.
  std::vector<Slot> owners_;
  std::vector<std::size_t> unit_of_;
  // By slot.
  std::vector<std::vector<std::size_t>> movable_;
  std::vector<std::vector<Index>> territory_;
};

}  // namespace

std::vector<Decision> LevelLoad(const Problem& problem, MoveBudget budget) {
  return Leveller(problem, budget).Run();
}

}  // namespace tessera::planner
