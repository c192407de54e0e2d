#include "orchestrator/planner/survey.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace tessera::planner {

Slot SlotOf(const Fleet& fleet, WorkerId worker) {
  const auto found = std::ranges::lower_bound(fleet.workers, worker, {}, &FleetWorker::id);
  if (found == fleet.workers.end() || found->id != worker) return kNoSlot;
  return static_cast<Slot>(found - fleet.workers.begin());
}

bool NeedsOwner(const Fleet& fleet, const Placement& placement) {
  if (placement.busy) return false;
  const Slot owner = SlotOf(fleet, placement.owner);
  return owner == kNoSlot || fleet.workers[owner].leaving;
}

Survey::Survey(const Geometry& geometry, const Fleet& fleet, const telemetry::Board& board,
               const Loads& loads, double base_weight, Instant now)
    : fleet(fleet),
      sets(geometry, fleet, board.Cohesion(now)),
      weights(loads.Weights()),
      held(fleet.placements.size()),
      problem{.geometry = geometry,
              .fleet = fleet,
              .owners = std::vector<Slot>(fleet.placements.size(), kNoSlot)} {
  for (const telemetry::Hold& hold : board.LiveHolds(now)) {
    const std::optional<ContainerKey> key = geometry.Find(hold.container);
    if (const auto container = key ? fleet.Find(*key) : std::nullopt) held[*container] = true;
  }
  for (const FleetWorker& worker : fleet.workers) {
    problem.workers.push_back({.jitter = loads.JitterOf(worker.id), .accepting = worker.accepting});
  }
  for (std::size_t index = 0; index < fleet.placements.size(); ++index) {
    weights[index] += base_weight;
    const Slot owner = SlotOf(fleet, fleet.placements[index].owner);
    if (owner == kNoSlot || fleet.workers[owner].leaving) continue;
    problem.owners[index] = owner;
    problem.workers[owner].load += weights[index];
  }
}

Slot Survey::HomeOf(std::span<const Index> members) const {
  struct Claim {
    int held = 0;
    double load = 0;
    int containers = 0;
  };
  std::map<Slot, Claim> claims;
  for (const Index member : members) {
    const Slot owner = problem.owners[member];
    if (owner == kNoSlot || !problem.workers[owner].accepting) continue;
    Claim& claim = claims[owner];
    if (held[member]) ++claim.held;
    claim.load += weights[member];
    ++claim.containers;
  }
  const auto strongest = std::ranges::max_element(claims, {}, [](const auto& entry) {
    return std::tuple(entry.second.held, entry.second.load, entry.second.containers);
  });
  return strongest != claims.end() ? strongest->first : kNoSlot;
}

Assignment Survey::Assign(Index container, Slot to, std::string reason) {
  const std::size_t index = container;
  const Slot from = std::exchange(problem.owners[index], to);
  if (from != kNoSlot) problem.workers[from].load -= weights[index];
  problem.workers[to].load += weights[index];
  return {fleet.placements[index].container, fleet.placements[index].owner, fleet.workers[to].id,
          std::move(reason)};
}

}  // namespace tessera::planner
