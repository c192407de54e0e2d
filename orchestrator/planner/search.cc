#include "orchestrator/planner/search.h"

#include <algorithm>
#include <queue>
#include <random>
#include <utility>

namespace tessera::planner {
namespace {

using Move = Layout::Move;

// A smaller gain may be rounding.
constexpr float kLeastGain = 1e-4F;

// A small problem runs out of things to try before it runs out of effort.
constexpr int kTrialsPerUnit = 4;
// One trial in this many sends load to a distant worker, and the others across a border.
constexpr std::size_t kTrialsPerLeap = 6;
// A trial pushes up to two to the power of this many units.
constexpr std::size_t kLargestPush = 4;
// A push is repaired only if perfect balance between its workers would bring it this near to
// paying.
constexpr float kHope = 0.05F;
// How many draws a choice takes, on average.
constexpr std::size_t kDraws = 3;

// Iterated local search. Single moves are made while they pay. Then each trial pushes a patch of
// units to another worker whatever that costs, lets single moves repair the damage, and is undone
// unless it has paid overall. Swaps, chains and moves of whole neighbourhoods all arise that way.
class Searcher {
 public:
  Searcher(const Problem& problem, const Prices& prices, std::int64_t effort)
      : problem_(problem),
        layout_(problem, prices),
        effort_(effort),
        random_(problem.seed + 1),
        movable_(problem.workers.size()),
        pushed_(problem.units.size()),
        queued_(problem.workers.size()) {
    for (Slot slot = 0; slot < problem.workers.size(); ++slot) {
      if (problem.workers[slot].open) open_.push_back(slot);
    }
    for (Index unit = 0; unit < problem.units.size(); ++unit) {
      if (!problem.CanMove(unit)) continue;
      movable_[problem.owners[unit]].push_back(unit);
      trials_ += kTrialsPerUnit;
    }
  }

  Outcome Run() {
    for (const Slot slot : open_) Enqueue(slot);
    Descend();
    layout_.Keep();
    while (effort_ > 0 && TryRelief()) {
    }
    for (; trials_ > 0 && effort_ > 0; --trials_) {
      const Move start = Below(kTrialsPerLeap) == 0 ? DrawLeap() : DrawCrossing();
      Try(start, 1 + Below(std::size_t{1} << Below(kLargestPush + 1)));
    }
    const float traffic_saved = layout_.TrafficSaved();
    return {layout_.TakeOwners(), traffic_saved};
  }

 private:
  std::size_t Below(std::size_t limit) { return random_() % limit; }
  Slot DrawWorker() { return open_[Below(open_.size())]; }
  float WeightOf(Index unit) const { return problem_.units[unit].load.Peak(); }

  // The best of a few draws, since heavy units and uneven workers matter most.
  template <typename Draw, typename Merit>
  auto BestDrawn(Draw draw, Merit merit) {
    auto best = draw();
    for (std::size_t more = Below(2 * kDraws); more > 0; --more) {
      const auto other = draw();
      if (merit(other) > merit(best)) best = other;
    }
    effort_ -= std::int64_t{kDraws};
    return best;
  }

  Move DrawCrossing() {
    const Slot worker = BestDrawn([&] { return DrawWorker(); },
                                  [&](Slot slot) { return layout_.ImbalanceCostOf(slot); });
    const std::span<const Move> border = layout_.BorderOf(worker);
    if (border.empty()) return DrawLeap();
    return BestDrawn([&] { return border[Below(border.size())]; },
                     [&](Move move) { return WeightOf(move.unit); });
  }

  Move DrawLeap() {
    const auto draw_worker = [&] { return DrawWorker(); };
    const Slot giver = BestDrawn(draw_worker, [&](Slot slot) { return layout_.LevelOf(slot); });
    const Slot taker = BestDrawn(draw_worker, [&](Slot slot) { return -layout_.LevelOf(slot); });
    const std::vector<Index>& units = movable_[giver];
    if (units.empty()) return {};
    return {BestDrawn([&] { return units[Below(units.size())]; },
                      [&](Index unit) { return WeightOf(unit); }),
            taker};
  }

  // The busiest worker's best unit for the idlest, which need not be its neighbour.
  bool TryRelief() {
    const auto [idlest, busiest] =
        std::ranges::minmax(open_, {}, [&](Slot slot) { return layout_.LevelOf(slot); });
    effort_ -= std::ssize(open_) / 4;
    candidates_.clear();
    for (const Index unit : movable_[busiest]) candidates_.push_back({unit, idlest});
    return Try(BestOf<&Layout::GainOf>(candidates_, kLeastGain), 1);
  }

  // No move if none gains more than `least`.
  template <float (Layout::*kGainOf)(Move) const>
  Move BestOf(std::span<const Move> moves, float least) {
    effort_ -= std::ssize(moves) + 1;
    Move best;
    for (const Move move : moves) {
      if (pushed_[move.unit] != 0 || !layout_.Allows(move)) continue;
      const float gain = (layout_.*kGainOf)(move);
      if (gain <= least) continue;
      least = gain;
      best = move;
    }
    return best;
  }

  bool Try(Move start, std::size_t size) {
    if (start.unit == kNoIndex || !layout_.Allows(start)) return false;
    const Slot giver = layout_.OwnerOf(start.unit);
    const float recoverable = layout_.ImbalanceCostOf(giver) + layout_.ImbalanceCostOf(start.to);
    Push(start, size);
    if (layout_.seam_gain() + recoverable + kHope > 0 || layout_.gain() > 0) {
      Enqueue(giver);
      Enqueue(start.to);
      Descend();
    }
    for (const Index unit : patch_) pushed_[unit] = 0;
    const bool paid = layout_.gain() > kLeastGain;
    if (paid) {
      layout_.Keep();
    } else {
      layout_.Undo();
    }
    return paid;
  }

  // Moves a unit, and then those of its worker's that are most tied to what has moved.
  void Push(Move move, std::size_t size) {
    const Slot giver = layout_.OwnerOf(move.unit);
    patch_.clear();
    candidates_.clear();
    while (move.unit != kNoIndex) {
      Apply(move);
      pushed_[move.unit] = 1;
      patch_.push_back(move.unit);
      if (patch_.size() == size) break;
      for (const Link& link : problem_.graph->LinksOf(move.unit)) {
        if (layout_.OwnerOf(link.to) == giver && problem_.CanMove(link.to))
          candidates_.push_back({link.to, move.to});
      }
      move = BestOf<&Layout::SeamGainOf>(candidates_, std::numeric_limits<float>::lowest());
    }
  }

  void Apply(Move move) {
    // Making a move and undoing it take about as long as weighing this many.
    effort_ -= 10;
    layout_.Apply(move);
  }

  void Enqueue(Slot worker) {
    if (std::exchange(queued_[worker], 1) == 0)
      queue_.emplace(layout_.ImbalanceCostOf(worker), worker);
  }

  // Makes the best move on the border of the most uneven queued worker, until none pays.
  void Descend() {
    while (!queue_.empty()) {
      const Slot worker = queue_.top().second;
      queue_.pop();
      queued_[worker] = 0;
      if (effort_ <= 0) continue;
      const Move move = BestOf<&Layout::GainOf>(layout_.BorderOf(worker), kLeastGain);
      if (move.unit == kNoIndex) continue;
      const Slot giver = layout_.OwnerOf(move.unit);
      Apply(move);
      Enqueue(giver);
      Enqueue(move.to);
    }
  }

  const Problem& problem_;
  Layout layout_;
  std::int64_t effort_;
  std::int64_t trials_ = 0;
  std::minstd_rand random_;
  std::vector<Slot> open_;
  // By the slot that the problem has them on.
  std::vector<std::vector<Index>> movable_;

  // What this trial pushed, as a list and as flags by unit. The repair may not simply send it back.
  std::vector<Index> patch_;
  std::vector<std::uint8_t> pushed_;
  std::vector<Move> candidates_;
  std::priority_queue<std::pair<float, Slot>> queue_;
  std::vector<std::uint8_t> queued_;
};

}  // namespace

Outcome Search(const Problem& problem, const Prices& prices, std::int64_t effort) {
  return Searcher(problem, prices, effort).Run();
}

}  // namespace tessera::planner
