#include "orchestrator/planner/balancer.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "common/status.h"
#include "orchestrator/planner/bound_sets.h"
#include "orchestrator/planner/rules.h"
#include "tessera/v1/world.pb.h"

namespace tessera::planner {
namespace {

// Documents are up to a second apart, and a party that walks over a seam is on both sides for one.
constexpr Duration kSpreadPatience = std::chrono::seconds(3);

bool AnyAccepting(const Fleet& fleet) {
  return std::ranges::any_of(fleet.workers, &FleetWorker::accepting);
}

bool HasEmptyWorker(const Problem& problem) {
  return std::ranges::any_of(problem.workers, [](const Problem::Worker& worker) {
    return worker.open && worker.load.Peak() == 0;
  });
}

// Of the workers that are not leaving.
struct Totals {
  float utilization = 0;
  float busiest = 0;
  float largest_capacity = 0;
};

Totals TotalsOf(const Fleet& fleet, absl::FunctionRef<Load(Slot)> load_of) {
  Totals totals;
  Load load;
  float capacity = 0;
  for (Slot slot = 0; slot < fleet.workers.size(); ++slot) {
    const FleetWorker& worker = fleet.workers[slot];
    if (worker.leaving) continue;
    load += load_of(slot);
    capacity += worker.capacity;
    totals.busiest = std::max(totals.busiest, load_of(slot).Peak() / worker.capacity);
    totals.largest_capacity = std::max(totals.largest_capacity, worker.capacity);
  }
  if (capacity > 0) totals.utilization = load.Peak() / capacity;
  return totals;
}

double ImbalanceOf(const Survey& survey) {
  const Totals weights =
      TotalsOf(survey.fleet, [&](Slot slot) { return survey.problem.workers[slot].load; });
  return weights.utilization > 0 ? weights.busiest / weights.utilization : 1;
}

// By slot.
std::vector<Load> MeasuredLoads(const Fleet& fleet, const Loads& loads,
                                std::span<const Slot> owners) {
  std::vector<Load> measured(fleet.workers.size());
  for (Index index = 0; index < owners.size(); ++index) {
    if (owners[index] != kNoSlot) measured[owners[index]] += loads.MeasuredLoadOf(index);
  }
  return measured;
}

std::vector<double> UtilizationsOf(const Fleet& fleet, std::span<const Load> measured) {
  std::vector<double> utilizations(measured.size());
  for (Slot slot = 0; slot < measured.size(); ++slot) {
    utilizations[slot] = measured[slot].Peak() / fleet.workers[slot].capacity;
  }
  return utilizations;
}

// Each orphan to the worker that wants it. Empty if any container needs more thought than that.
std::optional<std::vector<Assignment>> PlaceAsWanted(const Fleet& fleet) {
  std::vector<Assignment> plan;
  const std::vector<Slot> owners = fleet.Owners();
  for (Index index = 0; index < owners.size(); ++index) {
    if (owners[index] != kNoSlot && !fleet.workers[owners[index]].leaving) continue;
    const Placement& placement = fleet.placements[index];
    if (placement.busy) continue;
    if (WantOf(fleet, placement) == kNoSlot || placement.dedicated ||
        placement.pinned_to != kNoWorker) {
      return std::nullopt;
    }
    plan.push_back({placement.container, kNoWorker, placement.wanted_on, "it has no owner"});
  }
  return plan;
}

std::vector<Assignment> Conclude(Survey& survey, std::span<const Decision> decisions) {
  for (const Decision& decision : decisions)
    survey.Assign(decision.unit, decision.to, decision.reason);
  return std::move(survey.plan);
}

}  // namespace

bool Balancer::Measurements::Matches(const Fleet& fleet, const Geometry& geometry) const {
  return geometry_revision == geometry.revision() &&
         std::ranges::equal(containers, fleet.placements, {}, {}, &Placement::container);
}

void Balancer::Measurements::Follow(const Fleet& fleet, const Geometry& geometry) {
  if (Matches(fleet, geometry)) return;
  std::vector<Index> numbers;
  numbers.reserve(containers.size());
  for (const ContainerKey container : containers) numbers.push_back(fleet.IndexOf(container));
  loads.Renumber(numbers, fleet.placements.size());
  std::vector<bool> reshaped(numbers.size());
  if (std::exchange(geometry_revision, geometry.revision()) != geometry.revision()) {
    for (Index index = 0; index < numbers.size(); ++index) {
      reshaped[index] = TypeOf(containers[index]) == ContainerType::kRuntime ||
                        geometry.CutsOf(containers[index]) != nullptr;
    }
  }
  traffic.Renumber(numbers, reshaped, fleet, geometry);
  containers.resize(fleet.placements.size());
  std::ranges::transform(fleet.placements, containers.begin(), &Placement::container);
}

Index Balancer::Measurements::IndexOf(ContainerKey container) const {
  const auto found = std::ranges::lower_bound(containers, container);
  if (found == containers.end() || *found != container) return kNoIndex;
  return static_cast<Index>(found - containers.begin());
}

absl::StatusOr<std::unique_ptr<Balancer>> Balancer::Create(const v1::WorldConfig& config,
                                                           const Geometry& geometry) {
  TESSERA_ASSIGN_OR_RETURN(std::unique_ptr<Policy> policy, MakePolicy(config.planner().policy()));
  return std::make_unique<Balancer>(config, geometry, std::move(policy));
}

Balancer::Balancer(const v1::WorldConfig& config, const Geometry& geometry,
                   std::unique_ptr<Policy> policy)
    : geometry_(geometry),
      policy_(std::move(policy)),
      tolerance_(static_cast<float>(config.planner().tolerance())),
      target_utilization_(static_cast<float>(config.planner().target_utilization())),
      max_moves_(config.planner().max_moves()),
      max_move_share_(config.planner().max_move_share()),
      cooldown_(FromSeconds(config.planner().cooldown_seconds())),
      capacity_saturation_(config.cost().capacity_saturation()),
      sampler_(telemetry::CostModel::From(config), geometry),
      measurements_{.loads = Loads(config.cost().base())},
      at_capacity_(capacity_saturation_),
      sizer_(FromSeconds(config.planner().shrink_seconds())) {}

absl::Status Balancer::SetPolicy(std::string_view name) {
  TESSERA_ASSIGN_OR_RETURN(policy_, MakePolicy(name));
  pacer_.Wake();
  return absl::OkStatus();
}

const Balancer::Measurements& Balancer::MeasurementsFor(const Fleet& fleet,
                                                        std::optional<Measurements>& spare) const {
  if (measurements_.Matches(fleet, geometry_)) return measurements_;
  spare.emplace(measurements_).Follow(fleet, geometry_);
  return *spare;
}

std::unique_ptr<Survey> Balancer::TakeSurvey(const Measurements& measurements, const Fleet& fleet,
                                             const telemetry::Board& board, Instant now,
                                             bool with_base_weight) const {
  auto survey =
      std::make_unique<Survey>(geometry_, fleet, board, measurements.loads, measurements.traffic,
                               with_base_weight ? measurements.loads.BaseWeight() : 0, now);
  Problem& problem = survey->problem;
  const auto by_share =
      static_cast<std::size_t>(max_move_share_ * static_cast<double>(fleet.placements.size()));
  problem.budget.limit = max_moves_ == 0 ? 0 : std::max(max_moves_, by_share);
  problem.tolerance = tolerance_;
  problem.target_utilization = target_utilization_;
  problem.seed = passes_;
  return survey;
}

const Sample& Balancer::Observe(const Fleet& fleet, const telemetry::Board& board, Instant now) {
  const Sample& sample = sampler_.Take(fleet, board, now);
  Observe(fleet, sample, board, now);
  return sample;
}

void Balancer::Observe(const Fleet& fleet, const Sample& sample, const telemetry::Board& board,
                       Instant now) {
  measurements_.Follow(fleet, geometry_);
  measurements_.loads.Observe(fleet, sample, now);
  measurements_.traffic.Observe(sample.seams);
  absl::erase_if(last_moves_,
                 [&](const auto& move) { return fleet.IndexOf(move.first) == kNoIndex; });
  std::erase_if(cooling_, [&](ContainerKey container) {
    const auto move = last_moves_.find(container);
    return move == last_moves_.end() || move->second.cool_at <= now;
  });
  NoteSpreadGroups(fleet, board, now);
  Summarize(*TakeSurvey(measurements_, fleet, board, now));
}

void Balancer::NoteSpreadGroups(const Fleet& fleet, const telemetry::Board& board, Instant now) {
  absl::flat_hash_map<std::uint32_t, Instant> spread_since;
  for (const telemetry::CohesionEntry& entry : board.Cohesion(now)) {
    std::set<WorkerId> owners;
    for (const std::string& id : entry.containers) {
      const Index index = fleet.IndexOf(id, geometry_);
      if (index != kNoIndex) owners.insert(fleet.placements[index].owner);
    }
    if (entry.group == 0 || owners.size() < 2) continue;
    spread_since[entry.group] = spread_since_.try_emplace(entry.group, now).first->second;
  }
  spread_since_ = std::move(spread_since);
}

void Balancer::Summarize(const Survey& survey) {
  const Fleet& fleet = survey.fleet;
  const Loads& loads = measurements_.loads;
  imbalance_ = ImbalanceOf(survey);

  const std::vector<Slot> owners = fleet.Owners();
  const std::vector<Load> measured = MeasuredLoads(fleet, loads, owners);
  const std::vector<double> utilizations = UtilizationsOf(fleet, measured);
  worker_loads_.clear();
  for (Slot slot = 0; slot < measured.size(); ++slot) {
    worker_loads_[fleet.workers[slot].id] = utilizations[slot];
  }
  const Totals totals = TotalsOf(fleet, [&](Slot slot) { return measured[slot]; });
  even_share_ = std::min<double>(totals.utilization, target_utilization_) * totals.largest_capacity;

  heavy_containers_.clear();
  for (Index index = 0; index < owners.size() && even_share_ > 0; ++index) {
    const Load& load = loads.MeasuredLoadOf(index);
    if (load.Peak() <= even_share_ * (1 + tolerance_)) continue;
    heavy_containers_.push_back(
        {fleet.placements[index].container, load, load.Peak() / even_share_});
  }
  std::ranges::sort(heavy_containers_, {}, [](const HeavyContainer& heavy) {
    return std::pair(-heavy.shares, heavy.container);
  });
  at_capacity_.Update(fleet, loads, owners, measured);
  hot_spots_ = FindHotSpots(survey, loads, capacity_saturation_);
}

std::vector<Assignment> Balancer::Place(const Fleet& fleet, const telemetry::Board& board,
                                        Instant now) {
  if (!AnyAccepting(fleet)) return {};
  if (std::optional<std::vector<Assignment>> plan = PlaceAsWanted(fleet)) return *std::move(plan);
  measurements_.Follow(fleet, geometry_);
  measurements_.loads.EstimateOrphans(fleet);
  const std::unique_ptr<Survey> survey =
      TakeSurvey(measurements_, fleet, board, now, /*with_base_weight=*/false);
  PlaceOrphans(*survey, *policy_);
  return std::move(survey->plan);
}

Balancer::Admitted Balancer::Plan(Survey& survey, const Policy& policy, Pacer& pacer,
                                  const telemetry::Board& board, Instant now,
                                  bool asked_by_operator) const {
  Problem& problem = survey.problem;
  for (Index index = 0; index < problem.units.size(); ++index) {
    // Those are for Place.
    if (problem.owners[index] == kNoSlot) problem.units[index].mobility = Mobility::kWaiting;
  }
  for (const ContainerKey container : cooling_) {
    const Index index = survey.fleet.IndexOf(container);
    if (asked_by_operator || index == kNoIndex || last_moves_.at(container).cool_at <= now)
      continue;
    problem.units[index].mobility = std::max(problem.units[index].mobility, Mobility::kWaiting);
  }
  std::vector<telemetry::CohesionEntry> lasting = board.Cohesion(now);
  std::erase_if(lasting, [&](const telemetry::CohesionEntry& entry) {
    const auto since = spread_since_.find(entry.group);
    return entry.group != 0 &&
           (since == spread_since_.end() ? entry.split : now - since->second < kSpreadPatience);
  });
  EnforceRules(survey, FindParties(geometry_, survey.fleet, lasting), policy);
  return AskPolicy(problem, policy, pacer, now, asked_by_operator);
}

Balancer::Admitted Balancer::AskPolicy(const Problem& problem, const Policy& policy, Pacer& pacer,
                                       Instant now, bool asked_by_operator) const {
  if (problem.budget.limit == 0) return {.why_none = kRebalancingIsOff};
  if (!problem.budget.Allows(1)) return {.why_none = "the moves in progress use up the budget"};
  if (!asked_by_operator && measurements_.loads.WarmingUp(now)) {
    return {.why_none = kWaitingForReports};
  }
  Proposal proposal = policy.Balance(problem);
  if (asked_by_operator || (proposal.worth >= 1 && HasEmptyWorker(problem))) pacer.Wake();
  const bool admitted = pacer.Admits(proposal.worth);
  if (proposal.decisions.empty()) return {.why_none = policy.WhyRests(problem)};
  if (admitted) return {.decisions = std::move(proposal.decisions)};
  return {.why_none = proposal.worth >= 1
                          ? "moves would pay, and the next pass makes them if they still do"
                          : "the best moves gain too little to disturb a mesh that is at rest"};
}

std::vector<Assignment> Balancer::Rebalance(const Fleet& fleet, const telemetry::Board& board,
                                            Instant now, bool asked_by_operator) {
  why_resting_ = kNoWorkerAccepts;
  if (!AnyAccepting(fleet)) return {};
  measurements_.Follow(fleet, geometry_);
  const std::unique_ptr<Survey> survey = TakeSurvey(measurements_, fleet, board, now);
  const Admitted admitted = Plan(*survey, *policy_, pacer_, board, now, asked_by_operator);
  std::vector<Assignment> plan = Conclude(*survey, admitted.decisions);
  why_resting_ = plan.empty() ? admitted.why_none : "";
  ++passes_;
  if (!plan.empty()) ++rebalances_;
  return plan;
}

Forecast Balancer::DryRun(const Fleet& fleet, const telemetry::Board& board, Instant now,
                          const Policy* other) const {
  if (!AnyAccepting(fleet)) return {.why_none = kNoWorkerAccepts};
  std::optional<Measurements> spare;
  const Measurements& measurements = MeasurementsFor(fleet, spare);
  const std::unique_ptr<Survey> survey = TakeSurvey(measurements, fleet, board, now);
  Forecast forecast{.imbalance_before = ImbalanceOf(*survey)};
  Pacer pacer = pacer_;
  const Admitted admitted = Plan(*survey, other != nullptr ? *other : *policy_, pacer, board, now,
                                 /*asked_by_operator=*/true);
  forecast.moves = Conclude(*survey, admitted.decisions);
  if (forecast.moves.empty()) forecast.why_none = admitted.why_none;
  forecast.imbalance_after = ImbalanceOf(*survey);

  std::vector<Slot> owners = fleet.Owners();
  forecast.loads_before = UtilizationsOf(fleet, MeasuredLoads(fleet, measurements.loads, owners));
  for (const Assignment& move : forecast.moves) {
    owners[fleet.IndexOf(move.container)] = fleet.SlotOf(move.to);
  }
  forecast.loads_after = UtilizationsOf(fleet, MeasuredLoads(fleet, measurements.loads, owners));
  return forecast;
}

const Sizing& Balancer::Resize(const Fleet& fleet, const telemetry::Board& board, Instant now) {
  measurements_.Follow(fleet, geometry_);
  const std::unique_ptr<Survey> survey =
      TakeSurvey(measurements_, fleet, board, now, /*with_base_weight=*/false);
  const std::vector<HotSpot> blockers =
      FindHotSpots(*survey, measurements_.loads, target_utilization_);
  sizing_.blocker.reset();
  if (!blockers.empty()) sizing_.blocker = std::ranges::max(blockers, {}, &HotSpot::utilization);
  survey->FormUnits();
  sizing_.desired_workers = sizer_.Update(*survey, measurements_.loads.deserted(), now);
  return sizing_;
}

void Balancer::NoteMove(ContainerKey container, Instant now, std::string reason) {
  last_moves_[container] = {now + cooldown_, std::move(reason)};
  cooling_.push_back(container);
}

void Balancer::NoteReshaped(ContainerKey container) {
  const Index index = measurements_.IndexOf(container);
  if (index != kNoIndex) measurements_.loads.Restart(index);
}

void Balancer::NoteObstacle(ContainerKey container, const std::string& cause,
                            const std::string& reason) {
  for (HotSpot& spot : hot_spots_) {
    if (spot.containers != std::vector{geometry_.IdOf(container)}) continue;
    spot.cause = cause;
    spot.reason += "; " + reason;
  }
}

std::vector<ContainerKey> Balancer::BoundTo(ContainerKey container, const telemetry::Board& board,
                                            Instant now) const {
  for (BoundSet& set : FindBoundSets(geometry_, board.Cohesion(now))) {
    if (std::ranges::binary_search(set.members, container)) return std::move(set.members);
  }
  return {container};
}

double Balancer::LoadOf(WorkerId worker) const {
  const auto load = worker_loads_.find(worker);
  return load != worker_loads_.end() ? load->second : 0;
}

Load Balancer::LoadOf(ContainerKey container) const {
  const Index index = measurements_.IndexOf(container);
  return index != kNoIndex ? measurements_.loads.MeasuredLoadOf(index) : Load{};
}

std::vector<ContainerKey> Balancer::Heaviest(std::size_t count) const {
  std::vector<std::pair<float, ContainerKey>> ranked;
  ranked.reserve(measurements_.containers.size());
  for (Index index = 0; index < measurements_.containers.size(); ++index) {
    const ContainerKey container = measurements_.containers[index];
    if (IsHome(container)) continue;
    ranked.emplace_back(-measurements_.loads.MeasuredLoadOf(index).Peak(), container);
  }
  if (ranked.size() > count) {
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    ranked.resize(count);
  }
  const auto containers = std::views::values(ranked);
  return {containers.begin(), containers.end()};
}

void Balancer::WriteSaturated(JsonWriter& json) const { planner::WriteSaturated(json, hot_spots_); }

void Balancer::WriteUnsplittable(JsonWriter& json) const {
  planner::WriteUnsplittable(json, hot_spots_, capacity_saturation_);
}

}  // namespace tessera::planner
