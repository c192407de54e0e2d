#include "orchestrator/planner/balancer.h"

#include <algorithm>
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

std::string WhyPlaced(const Fleet& fleet, ContainerKey container) {
  const Slot owner = SlotOf(fleet, fleet.placements[Raw(container)].owner);
  return owner == kNoSlot ? "it has no owner" : fleet.workers[owner].name + " is leaving";
}

// The one worker that has all the members, or else kNoSlot.
Slot SoleOwnerOf(std::span<const ContainerKey> members, const Survey& survey) {
  const Slot owner = survey.problem.owners[Raw(members.front())];
  const auto is_there = [&](ContainerKey member) {
    return survey.problem.owners[Raw(member)] == owner;
  };
  return std::ranges::all_of(members, is_there) ? owner : kNoSlot;
}

// Gathers each bound set that is spread over several workers, except for its held members.
std::vector<Assignment> Reunite(Survey& survey, MoveBudget& budget) {
  const auto is_busy = [&](ContainerKey member) {
    return survey.fleet.placements[Raw(member)].busy;
  };
  std::vector<Assignment> moves;
  for (std::size_t set = 0; set < survey.sets.size(); ++set) {
    const std::span<const ContainerKey> members = survey.sets.MembersOf(set);
    if (SoleOwnerOf(members, survey) != kNoSlot || std::ranges::any_of(members, is_busy)) continue;
    const Slot home = survey.HomeOf(members);
    if (home == kNoSlot) continue;
    for (const ContainerKey member : members) {
      const Slot owner = survey.problem.owners[Raw(member)];
      if (owner == home || owner == kNoSlot || survey.held[Raw(member)]) continue;
      if (!survey.problem.workers[owner].accepting || !budget.Allows(1)) continue;
      budget.Spend(1);
      moves.push_back(survey.Assign(member, home, "reunites " + survey.sets.NameOf(set)));
    }
  }
  return moves;
}

// Makes a unit of each bound set that is whole on one worker.
void AddOwnedUnits(Survey& survey, absl::FunctionRef<bool(ContainerKey)> is_cooling) {
  survey.problem.units.reserve(survey.sets.size());
  for (std::size_t set = 0; set < survey.sets.size(); ++set) {
    const std::span<const ContainerKey> members = survey.sets.MembersOf(set);
    Unit unit{.containers = {members.begin(), members.end()},
              .owner = SoleOwnerOf(members, survey)};
    if (unit.owner == kNoSlot) continue;
    for (const ContainerKey member : members) {
      const Placement& placement = survey.fleet.placements[Raw(member)];
      const bool just_reunited = placement.owner != survey.fleet.workers[unit.owner].id;
      unit.load += survey.weights[Raw(member)];
      if (survey.held[Raw(member)]) unit.held = true;
      if (placement.busy || just_reunited || is_cooling(member)) unit.waiting = true;
    }
    survey.problem.units.push_back(std::move(unit));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Balancer>> Balancer::Create(const v1::WorldConfig& config,
                                                           Geometry geometry) {
  TESSERA_ASSIGN_OR_RETURN(std::unique_ptr<Policy> policy, MakePolicy(config.planner().policy()));
  return std::make_unique<Balancer>(config, std::move(geometry), std::move(policy));
}

Balancer::Balancer(const v1::WorldConfig& config, Geometry geometry, std::unique_ptr<Policy> policy)
    : geometry_(std::move(geometry)),
      policy_(std::move(policy)),
      tolerance_(config.planner().tolerance()),
      max_moves_(config.planner().max_moves()),
      cooldown_(FromSeconds(config.planner().cooldown_seconds())),
      capacity_saturation_(config.cost().capacity_saturation()),
      loads_(telemetry::CostModel::From(config), geometry_),
      cool_at_(geometry_.size(), Instant::min()) {}

void Balancer::Observe(const Fleet& fleet, const telemetry::Board& board, Instant now) {
  loads_.Observe(fleet, board, now);
  worker_loads_.clear();
  for (std::uint32_t index = 0; index < geometry_.size(); ++index) {
    worker_loads_[fleet.placements[index].owner] += loads_.MeasuredLoadOf(ContainerKey{index});
  }
  const Survey survey(geometry_, fleet, board, loads_, loads_.BaseWeight(), now);
  imbalance_ = ImbalanceOf(survey);
  hot_spots_ = FindHotSpots(survey, loads_, capacity_saturation_);
}

std::vector<Assignment> Balancer::Place(const Fleet& fleet, const telemetry::Board& board,
                                        Instant now) {
  const auto needs_owner = [&](const Placement& placement) { return NeedsOwner(fleet, placement); };
  if (!AnyAccepting(fleet) || std::ranges::none_of(fleet.placements, needs_owner)) return {};

  loads_.EstimateOrphans(fleet);
  Survey survey(geometry_, fleet, board, loads_, /*base_weight=*/0, now);
  std::vector<Assignment> assignments;
  const auto assign = [&](const Unit& unit, Slot to) {
    for (const ContainerKey container : unit.containers) {
      assignments.push_back(survey.Assign(container, to, WhyPlaced(fleet, container)));
    }
  };
  for (std::size_t set = 0; set < survey.sets.size(); ++set) {
    Unit unit;
    for (const ContainerKey member : survey.sets.MembersOf(set)) {
      if (!needs_owner(fleet.placements[Raw(member)])) continue;
      unit.containers.push_back(member);
      unit.load += survey.weights[Raw(member)];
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

  Survey survey(geometry_, fleet, board, loads_, loads_.BaseWeight(), now);
  std::vector<Assignment> moves = Reunite(survey, budget);
  for (const Decision& decision : Level(survey, budget, now, asked_by_operator)) {
    for (const ContainerKey container : survey.problem.units[decision.unit].containers) {
      moves.push_back(survey.Assign(container, decision.to, decision.reason));
    }
  }
  if (!moves.empty()) ++rebalances_;
  return moves;
}

std::vector<Decision> Balancer::Level(Survey& survey, MoveBudget budget, Instant now,
                                      bool asked_by_operator) {
  if (!asked_by_operator && loads_.WarmingUp(now)) return {};
  AddOwnedUnits(survey, [&](ContainerKey container) {
    return !asked_by_operator && now < cool_at_[Raw(container)];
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
  cool_at_[Raw(container)] = now + cooldown_;
}

std::vector<ContainerKey> Balancer::BoundTo(ContainerKey container, const telemetry::Board& board,
                                            Instant now) const {
  const BoundSets sets(geometry_, board.Cohesion(now));
  const std::span<const ContainerKey> members = sets.MembersOf(sets.SetOf(container));
  return {members.begin(), members.end()};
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
