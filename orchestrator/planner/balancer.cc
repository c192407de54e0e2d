#include "orchestrator/planner/balancer.h"

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "common/status.h"
#include "orchestrator/planner/survey.h"
#include "tessera/v1/world.pb.h"

namespace tessera::planner {
namespace {

// A steady mesh is looked at for ever, so noise gets many more chances to pass for an imbalance.
constexpr double kSteadyNoiseFactor = 1.5;

// Documents are up to a second apart, and a party that walks over a seam is on both sides for one.
constexpr Duration kSpreadPatience = std::chrono::seconds(3);

bool AnyAccepting(const Fleet& fleet) {
  return std::ranges::any_of(fleet.workers, &FleetWorker::accepting);
}

bool HasEmptyWorker(const Problem& problem) {
  return std::ranges::any_of(problem.workers, [](const Problem::Worker& worker) {
    return worker.accepting && worker.load == 0;
  });
}

double ImbalanceOf(const Survey& survey) {
  double total = 0;
  double busiest = 0;
  int workers = 0;
  for (Slot slot = 0; slot < survey.fleet.workers.size(); ++slot) {
    if (survey.fleet.workers[slot].leaving) continue;
    total += survey.problem.workers[slot].load;
    busiest = std::max(busiest, survey.problem.workers[slot].load);
    ++workers;
  }
  return total > 0 ? busiest * workers / total : 1;
}

std::string WhyPlaced(const Fleet& fleet, Index container) {
  const Slot owner = SlotOf(fleet, fleet.placements[container].owner);
  return owner == kNoSlot ? "it has no owner" : fleet.workers[owner].name + " is leaving";
}

// The one worker that has all the members, or else kNoSlot.
Slot SoleOwnerOf(std::span<const Index> members, const Survey& survey) {
  const Slot owner = survey.problem.owners[members.front()];
  const auto is_there = [&](Index member) { return survey.problem.owners[member] == owner; };
  return std::ranges::all_of(members, is_there) ? owner : kNoSlot;
}

// Gathers each bound set that is spread over several workers, except for its held members.
std::vector<Assignment> Reunite(const BoundSets& sets, Survey& survey, MoveBudget& budget) {
  const auto is_busy = [&](Index member) { return survey.fleet.placements[member].busy; };
  std::vector<Assignment> moves;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const std::span<const Index> members = sets.MembersOf(set);
    if (SoleOwnerOf(members, survey) != kNoSlot || std::ranges::any_of(members, is_busy)) continue;
    const Slot home = survey.HomeOf(members);
    if (home == kNoSlot) continue;
    for (const Index member : members) {
      const Slot owner = survey.problem.owners[member];
      if (owner == home || owner == kNoSlot || survey.held[member]) continue;
      if (!survey.problem.workers[owner].accepting || !budget.Allows(1)) continue;
      budget.Spend(1);
      moves.push_back(survey.Assign(member, home, "reunites " + sets.NameOf(set)));
    }
  }
  return moves;
}

// Makes a unit of each bound set that is whole on one worker.
void AddOwnedUnits(Survey& survey, absl::FunctionRef<bool(Index)> is_cooling) {
  survey.problem.units.reserve(survey.sets.size());
  for (std::size_t set = 0; set < survey.sets.size(); ++set) {
    const std::span<const Index> members = survey.sets.MembersOf(set);
    Unit unit{.containers = {members.begin(), members.end()},
              .owner = SoleOwnerOf(members, survey)};
    if (unit.owner == kNoSlot) continue;
    for (const Index member : members) {
      const Placement& placement = survey.fleet.placements[member];
      const bool just_reunited = placement.owner != survey.fleet.workers[unit.owner].id;
      unit.load += survey.weights[member];
      if (survey.held[member]) unit.held = true;
      if (placement.busy || just_reunited || is_cooling(member)) unit.waiting = true;
    }
    survey.problem.units.push_back(std::move(unit));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Balancer>> Balancer::Create(const v1::WorldConfig& config,
                                                           const Geometry& geometry) {
  TESSERA_ASSIGN_OR_RETURN(std::unique_ptr<Policy> policy, MakePolicy(config.planner().policy()));
  return std::make_unique<Balancer>(config, geometry, std::move(policy));
}

Balancer::Balancer(const v1::WorldConfig& config, const Geometry& geometry,
                   std::unique_ptr<Policy> policy)
    : geometry_(geometry),
      policy_(std::move(policy)),
      tolerance_(config.planner().tolerance()),
      max_moves_(config.planner().max_moves()),
      cooldown_(FromSeconds(config.planner().cooldown_seconds())),
      capacity_saturation_(config.cost().capacity_saturation()),
      loads_(telemetry::CostModel::From(config), geometry_) {}

void Balancer::Observe(const Fleet& fleet, const telemetry::Board& board, Instant now) {
  loads_.Follow(fleet);
  NoteSpreadGroups(fleet, board, now);
  absl::erase_if(cool_at_, [now](const auto& entry) { return entry.second <= now; });
  loads_.Observe(fleet, board, now);
  worker_loads_.clear();
  for (std::uint32_t index = 0; index < fleet.placements.size(); ++index) {
    worker_loads_[fleet.placements[index].owner] += loads_.MeasuredLoadOf(index);
  }
  const Survey survey(geometry_, fleet, board, loads_, loads_.BaseWeight(), now);
  imbalance_ = ImbalanceOf(survey);
  hot_spots_ = FindHotSpots(survey, loads_, capacity_saturation_);
}

void Balancer::NoteSpreadGroups(const Fleet& fleet, const telemetry::Board& board, Instant now) {
  absl::flat_hash_map<std::uint32_t, Instant> spread_since;
  for (const telemetry::CohesionEntry& entry : board.Cohesion(now)) {
    std::set<WorkerId> owners;
    for (const std::string& id : entry.containers) {
      const std::optional<ContainerKey> key = geometry_.Find(id);
      const std::optional<Index> index = key ? fleet.Find(*key) : std::nullopt;
      if (index) owners.insert(fleet.placements[*index].owner);
    }
    if (entry.group == 0 || owners.size() < 2) continue;
    spread_since[entry.group] = spread_since_.try_emplace(entry.group, now).first->second;
  }
  spread_since_ = std::move(spread_since);
}

std::vector<Assignment> Balancer::Place(const Fleet& fleet, const telemetry::Board& board,
                                        Instant now) {
  if (!AnyAccepting(fleet)) return {};
  const auto is_wanted = [&](const Placement& placement) {
    const Slot slot = SlotOf(fleet, placement.wanted_on);
    return placement.owner == kNoWorker && slot != kNoSlot && fleet.workers[slot].accepting;
  };
  const auto needs_owner = [&](const Placement& placement) {
    return NeedsOwner(fleet, placement) && !is_wanted(placement);
  };
  std::vector<Assignment> assignments;
  for (const Placement& placement : fleet.placements) {
    if (placement.busy || !is_wanted(placement)) continue;
    assignments.push_back(
        {placement.container, kNoWorker, placement.wanted_on, "its worker wants it"});
  }
  if (std::ranges::none_of(fleet.placements, needs_owner)) return assignments;

  loads_.Follow(fleet);
  loads_.EstimateOrphans(fleet);
  Survey survey(geometry_, fleet, board, loads_, /*base_weight=*/0, now);
  const auto assign = [&](const Unit& unit, Slot to) {
    for (const Index container : unit.containers) {
      assignments.push_back(survey.Assign(container, to, WhyPlaced(fleet, container)));
    }
  };
  for (std::size_t set = 0; set < survey.sets.size(); ++set) {
    Unit unit;
    for (const Index member : survey.sets.MembersOf(set)) {
      if (!needs_owner(fleet.placements[member])) continue;
      unit.containers.push_back(member);
      unit.load += survey.weights[member];
    }
    if (unit.containers.empty()) continue;
    if (const Slot home = survey.HomeOf(survey.sets.MembersOf(set)); home != kNoSlot) {
      assign(unit, home);
    } else {
      survey.problem.units.push_back(std::move(unit));
    }
  }
  survey.problem.tolerance = tolerance_;
  for (const Decision& decision : policy_->Place(survey.problem)) {
    assign(survey.problem.units[decision.unit], decision.to);
  }
  return assignments;
}

std::vector<Assignment> Balancer::Rebalance(const Fleet& fleet, const telemetry::Board& board,
                                            Instant now, bool asked_by_operator) {
  const std::size_t moving = std::ranges::count_if(fleet.placements, &Placement::moving);
  if (!AnyAccepting(fleet) || moving >= max_moves_) return {};
  MoveBudget budget{.containers = max_moves_ - moving, .untouched = moving == 0};

  loads_.Follow(fleet);
  Survey survey(geometry_, fleet, board, loads_, loads_.BaseWeight(), now);
  std::vector<telemetry::CohesionEntry> lasting = board.Cohesion(now);
  std::erase_if(lasting, [&](const telemetry::CohesionEntry& entry) {
    const auto since = spread_since_.find(entry.group);
    if (since == spread_since_.end()) return entry.group != 0 && entry.split;
    return now - since->second < kSpreadPatience;
  });
  std::vector<Assignment> moves = Reunite(BoundSets(geometry_, fleet, lasting), survey, budget);
  for (const Decision& decision : Level(survey, budget, now, asked_by_operator)) {
    for (const Index container : survey.problem.units[decision.unit].containers) {
      moves.push_back(survey.Assign(container, decision.to, decision.reason));
    }
  }
  if (!moves.empty()) ++rebalances_;
  return moves;
}

std::vector<Decision> Balancer::Level(Survey& survey, MoveBudget budget, Instant now,
                                      bool asked_by_operator) {
  if (!asked_by_operator && loads_.WarmingUp(now)) return {};
  AddOwnedUnits(survey, [&](Index container) {
    const auto cool_at = cool_at_.find(survey.fleet.placements[container].container);
    return !asked_by_operator && cool_at != cool_at_.end() && now < cool_at->second;
  });
  survey.problem.tolerance = phase_ == Phase::kLevelling ? tolerance_ / 2 : tolerance_;
  if (phase_ != Phase::kLevelling && !asked_by_operator) {
    for (Problem::Worker& worker : survey.problem.workers) worker.jitter *= kSteadyNoiseFactor;
  }
  std::vector<Decision> decisions = policy_->Balance(survey.problem, budget);

  if (decisions.empty()) {
    phase_ = Phase::kSteady;
  } else if (phase_ == Phase::kSteady && !asked_by_operator && !HasEmptyWorker(survey.problem)) {
    phase_ = Phase::kSuspicious;
    decisions.clear();
  } else {
    phase_ = Phase::kLevelling;
  }
  return decisions;
}

void Balancer::NoteMove(ContainerKey container, Instant now) {
  cool_at_[container] = now + cooldown_;
}

std::vector<ContainerKey> Balancer::BoundTo(ContainerKey container, const telemetry::Board& board,
                                            Instant now) const {
  const std::vector<telemetry::CohesionEntry> entries = board.Cohesion(now);
  std::set<ContainerKey> named = {container};
  for (const telemetry::CohesionEntry& entry : entries) {
    for (const std::string& id : entry.containers) {
      if (const std::optional<ContainerKey> key = geometry_.Find(id)) named.insert(*key);
    }
  }
  Fleet fleet;
  for (const ContainerKey key : named) fleet.placements.push_back({.container = key});
  const BoundSets sets(geometry_, fleet, entries);
  std::vector<ContainerKey> bound;
  for (const Index member : sets.MembersOf(sets.SetOf(fleet.Find(container).value_or(0)))) {
    bound.push_back(fleet.placements[member].container);
  }
  return bound;
}

double Balancer::LoadOf(WorkerId worker) const {
  const auto load = worker_loads_.find(worker);
  return load != worker_loads_.end() ? load->second : 0;
}

void Balancer::WriteSaturated(JsonWriter& json) const { planner::WriteSaturated(json, hot_spots_); }

void Balancer::WriteUnsplittable(JsonWriter& json) const {
  planner::WriteUnsplittable(json, hot_spots_, capacity_saturation_);
}

}  // namespace tessera::planner
