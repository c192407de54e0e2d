#include "orchestrator/planner/rules.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

namespace tessera::planner {
namespace {

// The first pin among the containers, or else kNoSlot.
Slot FirstPinOf(std::span<const Index> members, const Survey& survey) {
  for (const Index member : members) {
    if (const Slot pin = survey.PinOf(member); pin != kNoSlot) return pin;
  }
  return kNoSlot;
}

// The accepting worker that a bound set should gather on: that of a pin, or the one with most of
// its held containers, and then with most of its load. kNoSlot if there is none.
Slot HomeOf(std::span<const Index> members, const Survey& survey) {
  if (const Slot pin = FirstPinOf(members, survey); survey.problem.IsOpen(pin)) return pin;
  struct Claim {
    int held = 0;
    float load = 0;
    int containers = 0;
  };
  std::map<Slot, Claim> claims;
  for (const Index member : members) {
    const Slot owner = survey.problem.owners[member];
    if (!survey.problem.IsOpen(owner)) continue;
    Claim& claim = claims[owner];
    if (survey.held.contains(member)) ++claim.held;
    claim.load += survey.problem.units[member].load.Peak();
    ++claim.containers;
  }
  const auto strongest = std::ranges::max_element(claims, {}, [](const auto& entry) {
    return std::tuple(entry.second.held, entry.second.load, entry.second.containers);
  });
  return strongest != claims.end() ? strongest->first : kNoSlot;
}

bool IsAtPin(Index container, const Survey& survey) {
  const Slot pin = survey.PinOf(container);
  return pin != kNoSlot && pin == survey.problem.owners[container];
}

// Gathers a set that is spread over several workers, except for what a hold or a pin keeps. A
// portal stays shut until then, so this goes on even where balancing is off.
void Reunite(const Party& party, Survey& survey) {
  const MoveBudget& budget = survey.problem.budget;
  const auto is_busy = [&](Index member) { return survey.fleet.placements[member].busy; };
  if (survey.SoleOwnerOf(party.members) != kNoSlot || std::ranges::any_of(party.members, is_busy))
    return;
  const Slot home = HomeOf(party.members, survey);
  if (home == kNoSlot) return;
  for (const Index member : party.members) {
    const Slot owner = survey.problem.owners[member];
    if (owner == home || !survey.problem.IsOpen(owner) || survey.held.contains(member) ||
        IsAtPin(member, survey) || (budget.limit > 0 && !budget.Allows(1)))
      continue;
    survey.Assign(member, home, "reunites " + party.name);
  }
}

// Takes a whole party to its pin, unless a member has to stay.
void FollowPin(const Party& party, Survey& survey) {
  const Slot pin = FirstPinOf(party.members, survey);
  const auto must_stay = [&](Index member) {
    const bool has_moved =
        survey.fleet.SlotOf(survey.fleet.placements[member].owner) != survey.problem.owners[member];
    return has_moved || survey.fleet.placements[member].busy || survey.held.contains(member) ||
           IsAtPin(member, survey);
  };
  if (pin == kNoSlot || !survey.problem.IsOpen(survey.SoleOwnerOf(party.members)) ||
      std::ranges::any_of(party.members, must_stay) ||
      !survey.problem.budget.Allows(party.members.size()))
    return;
  for (const Index member : party.members) {
    survey.Assign(member, pin, "pinned to " + survey.fleet.workers[pin].name);
  }
}

// By slot: whether a pin keeps containers there that are not dedicated.
std::vector<bool> FindPinnedWorkers(const Survey& survey) {
  std::vector<bool> pinned(survey.problem.workers.size());
  for (const Party& party : survey.parties) {
    const Slot pin = FirstPinOf(party.members, survey);
    if (pin != kNoSlot && !survey.IsDedicated(party)) pinned[pin] = true;
  }
  return pinned;
}

// The idlest open worker that no pin keeps in use, or else the idlest that one does.
Slot EasiestToClear(const Problem& problem, const std::vector<bool>& pinned) {
  const auto slots = std::views::iota(Slot{0}, static_cast<Slot>(problem.workers.size()));
  return std::ranges::min(slots, {}, [&](Slot slot) {
    const Problem::Worker& worker = problem.workers[slot];
    return std::tuple(!worker.open, pinned[slot], worker.load.Peak());
  });
}

// Closes a worker for each dedicated party while another stays open: the party's own, or else the
// easiest to clear, to which it moves. Returns the workers that it closed.
std::vector<bool> SetAsideWorkers(Survey& survey) {
  Problem& problem = survey.problem;
  std::vector<bool> closed(problem.workers.size());
  auto open = std::ranges::count_if(problem.workers, &Problem::Worker::open);
  const auto close = [&](Slot slot, Index unit) {
    closed[slot] = true;
    problem.workers[slot].open = false;
    problem.units[unit].mobility = Mobility::kFixed;
    --open;
  };
  const std::vector<bool> pinned = FindPinnedWorkers(survey);
  std::vector<Index> homeless;
  for (const Party& party : survey.parties) {
    const Index unit = party.members.front();
    if (!survey.IsDedicated(party) || problem.units[unit].containers != party.members.size())
      continue;
    const Slot owner = problem.owners[unit];
    const bool yields_to_pin = problem.IsOpen(owner) && pinned[owner] &&
                               problem.units[unit].mobility != Mobility::kFixed &&
                               !pinned[EasiestToClear(problem, pinned)];
    if (open > 1 && problem.IsOpen(owner) && !yields_to_pin) {
      close(owner, unit);
    } else if (problem.units[unit].mobility == Mobility::kFree) {
      homeless.push_back(unit);
    }
  }
  for (const Index unit : homeless) {
    if (open <= 1) break;
    const Slot owner = problem.owners[unit];
    if (owner != kNoSlot && !closed[owner] && !problem.IsOpen(owner)) continue;
    const Slot slot = EasiestToClear(problem, pinned);
    if (problem.IsOpen(owner) && pinned[slot]) continue;
    if (!problem.budget.Allows(problem.units[unit].containers)) continue;
    survey.Assign(unit, slot, "it is dedicated, and needs a worker to itself");
    close(slot, unit);
  }
  return closed;
}

// Where the policy would put these units, were they without an owner and all others fixed.
std::vector<Slot> AskPolicy(Problem problem, std::span<const Index> units, const Policy& policy) {
  for (Unit& unit : problem.units) unit.mobility = std::max(unit.mobility, Mobility::kWaiting);
  for (const Index unit : units) {
    problem.Move(unit, kNoSlot);
    problem.units[unit].mobility = Mobility::kFree;
  }
  policy.Place(problem);
  return std::move(problem.owners);
}

void ClearWorkers(const std::vector<bool>& closed, Survey& survey, const Policy& policy) {
  if (std::ranges::count(closed, true) == 0) return;
  const Problem& problem = survey.problem;
  MoveBudget budget = problem.budget;
  std::vector<Index> evicted;
  for (Index unit = 0; unit < problem.units.size(); ++unit) {
    if (problem.owners[unit] == kNoSlot || !closed[problem.owners[unit]] ||
        problem.units[unit].mobility != Mobility::kFree ||
        !budget.Allows(problem.units[unit].containers))
      continue;
    budget.spent += problem.units[unit].containers;
    evicted.push_back(unit);
  }
  if (evicted.empty()) return;
  const std::vector<Slot> owners = AskPolicy(problem, evicted, policy);
  for (const Index unit : evicted) {
    survey.Assign(unit, owners[unit], "its worker is set aside for a dedicated container");
  }
}

std::string WhyPlaced(Index container, const Fleet& fleet) {
  const Slot owner = fleet.SlotOf(fleet.placements[container].owner);
  return owner == kNoSlot ? "it has no owner" : fleet.workers[owner].name + " is leaving";
}

// Places the orphans that a pin, a bound set or a worker's want leaves no choice about.
void PlaceByRule(Survey& survey) {
  const auto place = [&](Index container, Slot to) {
    const bool needs_owner =
        survey.problem.owners[container] == kNoSlot && !survey.fleet.placements[container].busy;
    if (needs_owner && to != kNoSlot)
      survey.Assign(container, to, WhyPlaced(container, survey.fleet));
  };
  for (const Party& party : survey.parties) {
    for (const Index member : party.members) place(member, survey.PinOf(member));
    const Slot home = HomeOf(party.members, survey);
    for (const Index member : party.members) place(member, home);
  }
  for (const Index container : survey.problem.Unplaced()) {
    if (survey.fleet.placements[container].dedicated) continue;
    const Slot want = WantOf(survey.fleet, survey.fleet.placements[container]);
    if (const Party* party = survey.PartyOf(container)) {
      for (const Index member : party->members) place(member, want);
    }
    place(container, want);
  }
}

}  // namespace

Slot WantOf(const Fleet& fleet, const Placement& placement) {
  const Slot slot = fleet.SlotOf(placement.wanted_on);
  const bool counts =
      placement.owner == kNoWorker && slot != kNoSlot && fleet.workers[slot].accepting;
  return counts ? slot : kNoSlot;
}

void PlaceOrphans(Survey& survey, const Policy& policy) {
  Problem& problem = survey.problem;
  problem.budget = {};
  PlaceByRule(survey);
  // What is left of a set has no home, and is placed together without its other members.
  for (Party& party : survey.parties) {
    const auto stays = [&](Index member) {
      return problem.owners[member] != kNoSlot || survey.fleet.placements[member].busy;
    };
    if (!std::ranges::all_of(party.members, stays)) std::erase_if(party.members, stays);
  }
  for (Index unit = 0; unit < problem.units.size(); ++unit) {
    Mobility& mobility = problem.units[unit].mobility;
    if (problem.owners[unit] != kNoSlot) mobility = std::max(mobility, Mobility::kWaiting);
  }
  survey.FormUnits();
  SetAsideWorkers(survey);
  const std::vector<Index> unplaced = problem.Unplaced();
  if (unplaced.empty()) return;
  const std::vector<Slot> owners = AskPolicy(problem, unplaced, policy);
  for (const Index unit : unplaced)
    survey.Assign(unit, owners[unit], WhyPlaced(unit, survey.fleet));
}

void EnforceRules(Survey& survey, std::span<const Party> bound, const Policy& policy) {
  for (const Party& party : bound) Reunite(party, survey);
  for (const Party& party : survey.parties) FollowPin(party, survey);
  survey.FormUnits();
  ClearWorkers(SetAsideWorkers(survey), survey, policy);
}

}  // namespace tessera::planner
