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
  std::size_t unit;
  Vec3 center;
  double weight;
};

// An accepting worker.
struct Taker {
  Slot slot;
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
  const double mean = (Sum(takers, &Taker::weight) + incoming) / static_cast<double>(takers.size());
  const auto is_optional = [&](const Taker& taker) {
    return !taker.borders && taker.weight >= mean * (1 - tolerance);
  };
  std::ranges::sort(takers, {}, [&](const Taker& taker) {
    return std::tuple(is_optional(taker), taker.weight, taker.slot);
  });
  double room = 0;
  std::size_t chosen = 0;
  for (; chosen < takers.size() && (room < incoming || !is_optional(takers[chosen])); ++chosen) {
    room += std::max(0.0, mean * (1 + tolerance / 2) - takers[chosen].weight);
  }
  takers.resize(chosen);
}

// Fills the lightest takers to a common level, as water would, and drops those above it.
void SetQuotas(std::vector<Taker>& takers, double incoming) {
  std::ranges::sort(takers, {},
                    [](const Taker& taker) { return std::pair(taker.weight, taker.slot); });
  double pooled = incoming;
  double level = 0;
  std::size_t filled = 0;
  do {
    pooled += takers[filled++].weight;
    level = pooled / static_cast<double>(filled);
  } while (filled < takers.size() && takers[filled].weight < level);
  takers.resize(filled);
  for (Taker& taker : takers) taker.quota = level - taker.weight;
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
void Bisect(std::span<Piece> pieces, std::span<Taker> takers, std::vector<Decision>& decisions) {
  if (pieces.empty()) return;
  if (takers.size() == 1 || pieces.size() == 1) {
    const Slot to = std::ranges::max(takers, {}, &Taker::quota).slot;
    for (const Piece& piece : pieces) decisions.push_back({.unit = piece.unit, .to = to});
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
  Bisect(pieces.first(cut), takers.first(half), decisions);
  Bisect(pieces.subspan(cut), takers.subspan(half), decisions);
}

enum class Measure : std::uint8_t { kLoad, kContainers };

std::vector<Taker> FindTakers(const Problem& problem, std::span<const Slot> owners,
                              std::span<const Piece> pieces, Measure measure) {
  std::vector<Taker> takers(problem.workers.size());
  for (std::uint32_t index = 0; index < owners.size(); ++index) {
    if (owners[index] == kNoSlot) continue;
    Taker& taker = takers[owners[index]];
    taker.weight += 1;
    taker.center += (problem.CenterOf(index) - taker.center) / taker.weight;
  }
  for (const Piece& piece : pieces) {
    for (const Index container : problem.units[piece.unit].containers) {
      for (const Index neighbour : problem.NeighboursOf(container)) {
        if (owners[neighbour] != kNoSlot) takers[owners[neighbour]].borders = true;
      }
    }
  }
  for (Slot slot = 0; slot < takers.size(); ++slot) {
    takers[slot].slot = slot;
    if (measure == Measure::kLoad) takers[slot].weight = problem.workers[slot].load;
  }
  std::erase_if(takers, [&](const Taker& taker) { return !problem.workers[taker.slot].accepting; });
  return takers;
}

// Places the units that have load, or else those that have none.
void Share(const Problem& problem, std::span<const Slot> owners, Measure measure,
           std::vector<Decision>& decisions) {
  std::vector<Piece> pieces;
  for (std::size_t index = 0; index < problem.units.size(); ++index) {
    const Unit& unit = problem.units[index];
    if ((unit.load > 0) != (measure == Measure::kLoad)) continue;
    const double weight = unit.load > 0 ? unit.load : static_cast<double>(unit.containers.size());
    pieces.push_back({index, problem.CenterOf(unit.containers.front()), weight});
  }
  if (pieces.empty()) return;

  std::vector<Taker> takers = FindTakers(problem, owners, pieces, measure);
  const double incoming = Sum(pieces, &Piece::weight);
  ChooseTakers(takers, incoming, problem.tolerance);
  SetQuotas(takers, incoming);
  Bisect(pieces, takers, decisions);
}

}  // namespace

std::vector<Decision> PlaceInRegions(const Problem& problem) {
  std::vector<Decision> decisions;
  std::vector<Slot> owners = problem.owners;
  Share(problem, owners, Measure::kLoad, decisions);
  for (const Decision& decision : decisions) {
    for (const Index container : problem.units[decision.unit].containers) {
      owners[container] = decision.to;
    }
  }
  Share(problem, owners, Measure::kContainers, decisions);
  return decisions;
}

}  // namespace tessera::planner
