#include "orchestrator/planner/regions.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

namespace tessera::planner {
namespace {

// A unit to be placed.
struct Piece {
  Index unit;
  Vec3 center;
  double weight;
};

// An open worker.
struct Taker {
  double level() const { return weight / capacity; }

  Slot slot;
  double capacity = 1;
  // The weight that it has, and the weight that it should gain.
  double weight = 0;
  double quota = 0;
  // The middle of what it owns.
  Vec3 center;
  // It owns a neighbour of one of the pieces.
  bool borders = false;
};

template <typename Items, typename Member>
double Sum(const Items& items, Member member) {
  double sum = 0;
  for (const auto& item : items) sum += item.*member;
  return sum;
}

// Keeps the takers that are next door or underused, and as many more, lightest first, as it takes
// for all to stay within the tolerance. A large fleet would otherwise get a crumb each.
void ChooseTakers(std::vector<Taker>& takers, double incoming, double tolerance) {
  const double mean = (Sum(takers, &Taker::weight) + incoming) / Sum(takers, &Taker::capacity);
  const auto is_optional = [&](const Taker& taker) {
    return !taker.borders && taker.level() >= mean * (1 - tolerance);
  };
  std::ranges::sort(takers, {}, [&](const Taker& taker) {
    return std::tuple(is_optional(taker), taker.level(), taker.slot);
  });
  double room = 0;
  std::size_t chosen = 0;
  for (; chosen < takers.size() && (room < incoming || !is_optional(takers[chosen])); ++chosen) {
    room += std::max(0.0, mean * (1 + tolerance / 2) - takers[chosen].level()) *
            takers[chosen].capacity;
  }
  takers.resize(chosen);
}

// Fills the lightest takers to a common level, as water would, and drops those above it.
void SetQuotas(std::vector<Taker>& takers, double incoming) {
  std::ranges::sort(takers, {},
                    [](const Taker& taker) { return std::pair(taker.level(), taker.slot); });
  double pooled = incoming;
  double capacity = 0;
  double level = 0;
  std::size_t filled = 0;
  do {
    pooled += takers[filled].weight;
    capacity += takers[filled++].capacity;
    level = pooled / capacity;
  } while (filled < takers.size() && takers[filled].level() < level);
  takers.resize(filled);
  for (Taker& taker : takers) taker.quota = level * taker.capacity - taker.weight;
}

double Vec3::* LongestAxis(std::span<const Piece> pieces) {
  return std::ranges::max({&Vec3::x, &Vec3::z, &Vec3::y}, {}, [pieces](double Vec3::* axis) {
    const auto [low, high] =
        std::ranges::minmax(pieces, {}, [axis](const Piece& piece) { return piece.center.*axis; });
    return high.center.*axis - low.center.*axis;
  });
}

// How many leading pieces come closest to the wanted weight.
std::size_t CutAt(std::span<const Piece> pieces, double wanted) {
  std::size_t count = 0;
  for (; count < pieces.size() && pieces[count].weight / 2 <= wanted; ++count) {
    wanted -= pieces[count].weight;
  }
  return count;
}

// Recursive coordinate bisection: halves the takers, and cuts the pieces across their longest
// axis in proportion to the halves' quotas.
void Bisect(std::span<Piece> pieces, std::span<Taker> takers, Problem& problem) {
  if (pieces.empty()) return;
  if (takers.size() == 1 || pieces.size() == 1) {
    const Slot to = std::ranges::max(takers, {}, &Taker::quota).slot;
    for (const Piece& piece : pieces) problem.Move(piece.unit, to);
    return;
  }
  const auto axis = LongestAxis(pieces);
  std::ranges::sort(
      pieces, {}, [axis](const Piece& piece) { return std::pair(piece.center.*axis, piece.unit); });
  std::ranges::sort(
      takers, {}, [axis](const Taker& taker) { return std::pair(taker.center.*axis, taker.slot); });

  const std::size_t half = takers.size() / 2;
  const double share = Sum(takers.first(half), &Taker::quota) / Sum(takers, &Taker::quota);
  const std::size_t cut = CutAt(pieces, share * Sum(pieces, &Piece::weight));
  Bisect(pieces.first(cut), takers.first(half), problem);
  Bisect(pieces.subspan(cut), takers.subspan(half), problem);
}

enum class Measure : std::uint8_t { kLoad, kContainers };

std::vector<Taker> FindTakers(const Problem& problem, std::span<const Piece> pieces,
                              Measure measure) {
  std::vector<Taker> takers(problem.workers.size());
  for (Index unit = 0; unit < problem.owners.size(); ++unit) {
    if (problem.owners[unit] == kNoSlot) continue;
    Taker& taker = takers[problem.owners[unit]];
    taker.weight += 1;
    // A lone piece goes by the quotas alone.
    if (pieces.size() > 1) taker.center += (problem.center_of(unit) - taker.center) / taker.weight;
  }
  for (const Piece& piece : pieces) {
    for (const Link& link : problem.graph->LinksOf(piece.unit)) {
      if (problem.owners[link.to] != kNoSlot) takers[problem.owners[link.to]].borders = true;
    }
  }
  for (Slot slot = 0; slot < takers.size(); ++slot) {
    takers[slot].slot = slot;
    takers[slot].capacity = problem.workers[slot].capacity;
    if (measure == Measure::kLoad) takers[slot].weight = problem.workers[slot].load.Peak();
  }
  std::erase_if(takers, [&](const Taker& taker) { return !problem.workers[taker.slot].open; });
  return takers;
}

// Places the units that have load, or else those that have none.
void Share(Problem& problem, Measure measure) {
  std::vector<Piece> pieces;
  for (const Index index : problem.Unplaced()) {
    const Unit& unit = problem.units[index];
    const double load = unit.load.Peak();
    if ((load > 0) != (measure == Measure::kLoad)) continue;
    pieces.push_back({index, problem.center_of(index), load > 0 ? load : unit.containers});
  }
  if (pieces.empty()) return;

  std::vector<Taker> takers = FindTakers(problem, pieces, measure);
  const double incoming = Sum(pieces, &Piece::weight);
  ChooseTakers(takers, incoming, problem.tolerance);
  SetQuotas(takers, incoming);
  Bisect(pieces, takers, problem);
}

}  // namespace

void PlaceInRegions(Problem& problem) {
  Share(problem, Measure::kLoad);
  Share(problem, Measure::kContainers);
}

}  // namespace tessera::planner
