#include "orchestrator/planner/survey.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "orchestrator/planner/bound_sets.h"

namespace tessera::planner {
namespace {

// An affinity pulls as hard as this many times all of a container's seams, plus an average one's.
constexpr float kAffinityPull = 4;

Vec3 CenterOf(ContainerKey container, const Geometry& geometry) {
  const bool in_world = ScopeOf(container) == kPublicScope && geometry.Contains(container);
  return in_world ? geometry.BoxOf(container).center : Vec3{};
}

float TrafficOf(Index container, const Graph& graph) {
  float traffic = 0;
  for (const Link& link : graph.LinksOf(container)) traffic += link.traffic;
  return traffic;
}

}  // namespace

std::vector<Party> FindParties(const Geometry& geometry, const Fleet& fleet,
                               std::span<const telemetry::CohesionEntry> entries) {
  std::vector<Party> parties;
  for (BoundSet& set : FindBoundSets(geometry, entries)) {
    Party party{.name = std::move(set.name)};
    for (const ContainerKey member : set.members) {
      if (const Index index = fleet.IndexOf(member); index != kNoIndex)
        party.members.push_back(index);
    }
    if (party.members.size() > 1) parties.push_back(std::move(party));
  }
  return parties;
}

Survey::Survey(const Geometry& geometry, const Fleet& fleet, const telemetry::Board& board,
               const Loads& loads, const Traffic& traffic, float base_weight, Instant now)
    : geometry(geometry),
      fleet(fleet),
      parties(FindParties(geometry, fleet, board.Cohesion(now))),
      problem{.owners = fleet.Owners(),
              .graph = &traffic.graph(),
              .center_of =
                  [&geometry, &fleet](Index unit) {
                    return CenterOf(fleet.placements[unit].container, geometry);
                  },
              .loads_measured = loads.measured(),
              .traffic_measured = traffic.measured(),
              .noise = loads.noise(),
              .drift = loads.drift()} {
  for (const FleetWorker& worker : fleet.workers) {
    problem.workers.push_back({.capacity = worker.capacity, .open = worker.accepting});
  }
  for (std::size_t party = 0; party < parties.size(); ++party) {
    for (const Index member : parties[party].members) party_of_[member] = party;
  }
  AddUnits(loads, base_weight);
  for (const telemetry::Hold& hold : board.LiveHolds(now)) {
    const Index named = fleet.IndexOf(hold.container, geometry);
    if (named == kNoIndex) continue;
    for (const ContainerKey piece : geometry.PiecesOf(fleet.placements[named].container)) {
      const Index index = fleet.IndexOf(piece);
      if (index == kNoIndex || problem.owners[index] == kNoSlot) continue;
      held.insert(index);
      problem.units[index].mobility = Mobility::kFixed;
    }
  }
}

void Survey::AddUnits(const Loads& loads, float base_weight) {
  problem.units.resize(fleet.placements.size());
  for (Index index = 0; index < fleet.placements.size(); ++index) {
    const Placement& placement = fleet.placements[index];
    Unit& unit = problem.units[index];
    unit.load = loads.WeightOf(index);
    unit.load.simulation += base_weight;
    if (placement.busy) unit.mobility = Mobility::kWaiting;
    if (placement.moving) ++problem.budget.spent;

    Slot& owner = problem.owners[index];
    if (owner != kNoSlot && !problem.workers[owner].open && fleet.workers[owner].leaving)
      owner = kNoSlot;
    if (owner != kNoSlot) problem.workers[owner].load += unit.load;

    if (placement.affinity != 0) by_affinity_[placement.affinity].push_back(index);
    if ((placement.dedicated || placement.pinned_to != kNoWorker) &&
        party_of_.emplace(index, parties.size()).second) {
      parties.push_back({.members = {index}});
    }
  }
}

Slot Survey::SoleOwnerOf(std::span<const Index> containers) const {
  const Slot owner = problem.owners[containers.front()];
  const auto is_there = [&](Index container) { return problem.owners[container] == owner; };
  return std::ranges::all_of(containers, is_there) ? owner : kNoSlot;
}

Slot Survey::PinOf(Index container) const {
  const Slot pin = fleet.SlotOf(fleet.placements[container].pinned_to);
  const bool counts =
      pin != kNoSlot && (fleet.workers[pin].accepting || problem.owners[container] == pin);
  return counts ? pin : kNoSlot;
}

bool Survey::IsDedicated(const Party& party) const {
  return std::ranges::any_of(party.members,
                             [&](Index member) { return fleet.placements[member].dedicated; });
}

const Party* Survey::PartyOf(Index container) const {
  const auto found = party_of_.find(container);
  return found != party_of_.end() ? &parties[found->second] : nullptr;
}

std::string Survey::IdOf(Index container) const {
  return geometry.IdOf(fleet.placements[container].container);
}

void Survey::Merge(const Party& party) {
  Unit& whole = problem.units[party.members.front()];
  for (const Index member : std::span(party.members).subspan(1)) {
    const Unit part =
        std::exchange(problem.units[member], {.containers = 0, .mobility = Mobility::kFixed});
    whole = {whole.load + part.load, whole.containers + 1, std::max(whole.mobility, part.mobility)};
  }
}

void Survey::FormUnits() {
  std::vector<Index> units;
  const auto list_units = [&] {
    if (!units.empty()) return;
    units.resize(problem.units.size());
    std::iota(units.begin(), units.end(), 0);
  };
  for (const Party& party : parties) {
    const Index first = party.members.front();
    const bool together = std::ranges::all_of(party.members, [&](Index member) {
      return problem.owners[member] == problem.owners[first];
    });
    for (const Index member : party.members) {
      Mobility& mobility = problem.units[member].mobility;
      if (!together) mobility = std::max(mobility, Mobility::kWaiting);
      if (PinOf(member) != kNoSlot) mobility = Mobility::kFixed;
    }
    if (!together || party.members.size() == 1) continue;
    Merge(party);
    list_units();
    for (const Index member : party.members) units[member] = first;
  }
  if (!by_affinity_.empty()) list_units();
  if (units.empty()) return;
  std::vector<Seam> seams = problem.graph->Renumbered(units);
  AddAffinities(units, seams);
  graph_ = Graph(units.size(), seams);
  problem.graph = &graph_;
}

void Survey::AddAffinities(std::span<const Index> units, std::vector<Seam>& seams) const {
  double total = 0;
  for (const Seam& seam : seams) total += seam.traffic;
  const float average =
      total > 0 ? static_cast<float>(2 * total / static_cast<double>(units.size())) : 1;
  for (const auto& [affinity, members] : by_affinity_) {
    for (const Index member : std::span(members).subspan(1)) {
      const float pull = kAffinityPull * (TrafficOf(member, *problem.graph) + average);
      seams.push_back({units[members.front()], units[member], pull});
    }
  }
}

void Survey::Assign(Index unit, Slot to, const std::string& reason) {
  problem.Move(unit, to);
  problem.units[unit].mobility = std::max(problem.units[unit].mobility, Mobility::kWaiting);
  problem.budget.spent += problem.units[unit].containers;
  const bool is_set = problem.units[unit].containers > 1;
  for (const Index member :
       is_set ? std::span<const Index>(PartyOf(unit)->members) : std::span<const Index>(&unit, 1)) {
    problem.owners[member] = to;
    const Placement& placement = fleet.placements[member];
    plan.push_back({placement.container, placement.owner, fleet.workers[to].id, reason});
  }
}

}  // namespace tessera::planner
