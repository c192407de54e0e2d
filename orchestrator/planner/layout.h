// A trial assignment of units to workers, which knows what it costs and can undo its moves.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "orchestrator/planner/problem.h"

namespace tessera::planner {

// A smaller tolerance counts as this.
inline constexpr float kLeastTolerance = 0.01F;

// What things cost, in one currency.
struct Prices {
  // The utilization that counts as a worker's share. Above zero.
  float share = 0;
  // Of moving one worker's share of the load, and of the containers.
  float load = 0;
  float containers = 0;
};

// The cost is the sum of each worker's distance from its share, the traffic between workers, and
// the price of each unit that is no longer where the problem has it.
class Layout {
 public:
  struct Move {
    Index unit = kNoIndex;
    Slot to = kNoSlot;
  };

  // The problem must outlive it.
  Layout(const Problem& problem, const Prices& prices);

  Slot OwnerOf(Index unit) const { return owners_[unit]; }
  std::vector<Slot> TakeOwners() { return std::move(owners_); }

  // A worker's load over its share.
  float LevelOf(Slot worker) const { return workers_[worker].load.Peak() * workers_[worker].scale; }
  float ImbalanceCostOf(Slot worker) const { return workers_[worker].cost; }

  // The moves across a worker's borders, both ways. Some may be out of date.
  std::span<const Move> BorderOf(Slot worker) const { return workers_[worker].border; }

  // Whether the move is one, and within the budget. The unit can move, and the taker is open.
  bool Allows(Move move) const {
    const Slot from = owners_[move.unit];
    if (from == move.to) return false;
    return from != problem_.owners[move.unit] ||
           budget_.Allows(problem_.units[move.unit].containers);
  }
  // By how much a move would lower the cost: in all, and leaving the balance aside.
  float GainOf(Move move) const;
  float SeamGainOf(Move move) const;

  // Since the problem's own layout, as a part of the traffic that was between workers then.
  float TrafficSaved() const;

  void Apply(Move move);
  // The gain since the last Keep or Undo: in all, and leaving the balance aside.
  float gain() const { return gain_; }
  float seam_gain() const { return seam_gain_; }
  void Keep();
  void Undo();

 private:
  struct Worker {
    Load load;
    // Turns its load into a level.
    float scale = 0;
    float cost = 0;
    std::vector<Move> border;
  };

  void FindBorders();
  Load LoadOf(Index unit) const;
  float CostAt(float level) const;
  void Shift(Move move);
  void AddToBorders(Move move);

  const Problem& problem_;
  // No unit counts for more than this, since a worker to itself is the most that it can be given.
  float heaviest_;
  float tolerances_per_share_;
  float price_per_load_;
  float price_per_container_ = 0;
  float price_per_traffic_ = 0;
  // The traffic that a saving is measured against.
  float cut_ = 0;

  std::vector<Slot> owners_;
  std::vector<Worker> workers_;
  MoveBudget budget_;

  float gain_ = 0;
  float seam_gain_ = 0;
  // What Undo does: these moves, last first, and a shortening of these workers' borders.
  std::vector<Move> reversals_;
  std::vector<Slot> lengthened_;
};

}  // namespace tessera::planner
