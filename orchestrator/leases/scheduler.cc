#include "orchestrator/leases/scheduler.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/log.h"
#include "orchestrator/leases/container_lookup.h"

namespace tessera::orchestrator {
namespace {

using namespace std::chrono_literals;

constexpr Duration kObservationPeriod = 1s;
constexpr Duration kSizingPeriod = 2s;
constexpr Duration kGatheringTimeout = 5s;
constexpr std::size_t kLargeFleetContainers = 2048;
constexpr std::size_t kMaxRecordings = 4;
// Of one batch. A drain may move thousands, all for one reason.
constexpr std::size_t kMaxLoggedMoves = 64;

}  // namespace

Scheduler::Scheduler(Mesh& mesh, const telemetry::Board& board, const Geometry& geometry,
                     const Demand& demand, const Steering& steering,
                     std::unique_ptr<planner::Balancer> balancer, Options options)
    : mesh_(mesh),
      board_(board),
      geometry_(geometry),
      demand_(demand),
      steering_(steering),
      balancer_(std::move(balancer)),
      options_(std::move(options)) {}

bool Scheduler::IsGathering(Instant now) {
  if (gathered_) return false;
  const std::size_t accepting = std::ranges::count_if(
      mesh_.ledger().workers(), [&](const auto& entry) { return mesh_.IsAccepting(entry.first); });
  if (accepting == 0) return true;
  if (!first_arrival_) first_arrival_ = now;
  gathered_ = accepting >= options_.expected_workers || now - *first_arrival_ > kGatheringTimeout;
  return !gathered_;
}

void Scheduler::AddCommands(Instant now, Commands& commands) {
  const bool observe = now >= next_observation_;
  bool rebalance = now >= next_rebalance_;
  if (IsGathering(now)) return;
  // Homes have the highest keys, and come and go with every login.
  const std::vector<ContainerKey> summoned = Summoned();
  const auto unplanned = IsFleetLarge() ? summoned.begin() : std::ranges::find_if(summoned, IsHome);
  GrantWithoutPlan({unplanned, summoned.end()}, commands);
  placement_due_ |= unplanned != summoned.begin();
  if (!(placement_due_ || observe || rebalance)) return;
  placement_due_ = false;

  const planner::Fleet fleet = TakeStock();
  if (observe) {
    Observe(fleet, now);
    splitting_.AddCommands(fleet, now, commands);
  }
  if (now < splitting_.measured_at()) {
    rebalance = false;
    next_rebalance_ = splitting_.measured_at();
  }
  std::vector<planner::Assignment> assignments = balancer_->Place(fleet, board_, now);
  const bool routine = std::ranges::all_of(assignments, [&](const planner::Assignment& assignment) {
    return demand_.summoned().contains(assignment.container);
  });
  // It is too common to log, and must not take the turn of a balancing pass.
  if (routine && !assignments.empty()) return Start(assignments, now, commands);
  if (!assignments.empty()) {
    log::Info("placing containers", {{"count", assignments.size()}});
    NotePlacements(assignments, now);
  } else if (rebalance) {
    assignments = balancer_->Rebalance(fleet, board_, now, /*asked_by_operator=*/false);
    if (assignments.empty()) {
      decisions_.NoteRest(balancer_->why_resting(), now);
    } else {
      log::Info("rebalancing", {{"moves", assignments.size()}});
    }
  }
  if (rebalance) next_rebalance_ = now + options_.interval;
  Start(assignments, now, commands);
}

void Scheduler::Observe(const planner::Fleet& fleet, Instant now) {
  next_observation_ = now + kObservationPeriod;
  SettleDecisions(now);
  const planner::Sample& sample = balancer_->Observe(fleet, board_, now);
  for (const std::weak_ptr<Recording>& kept : recordings_) {
    if (const std::shared_ptr<Recording> recording = kept.lock()) recording->Add(fleet, sample);
  }
  const planner::CapacityFlags& full = balancer_->at_capacity();
  mesh_.briefing().SetAtCapacity(full.containers(), full.workers());

  if (now < next_sizing_.value_or(now)) return;
  const std::size_t before = AdvisedWorkers();
  next_sizing_ = now + kSizingPeriod;
  if (balancer_->Resize(fleet, board_, now).desired_workers != before) {
    log::Info("the advised worker count has changed", {{"from", before}, {"to", AdvisedWorkers()}});
    const std::string reason =
        absl::StrCat("the advised worker count goes from ", before, " to ", AdvisedWorkers());
    decisions_.Add({.kind = "scale", .reason = reason}, now);
  }
}

std::size_t Scheduler::AdvisedWorkers() const {
  if (next_sizing_) return balancer_->sizing().desired_workers;
  return std::max(options_.expected_workers, mesh_.ledger().workers().size());
}

void Scheduler::FollowPolicy(Instant now) {
  if (steering_.Policy() == balancer_->policy_name()) return;
  // A policy that only a newer build knows leaves the world file's in force.
  if (balancer_->SetPolicy(steering_.Policy()).ok()) {
    log::Info("the policy has changed", {{"policy", steering_.Policy()}});
    decisions_.Add({.kind = "policy", .reason = "the policy is now " + steering_.Policy()}, now);
  }
}

absl::StatusOr<std::shared_ptr<Recording>> Scheduler::StartRecording() {
  std::erase_if(recordings_, [](const auto& recording) { return recording.expired(); });
  if (recordings_.size() >= kMaxRecordings) {
    return absl::ResourceExhaustedError(
        absl::StrCat(kMaxRecordings, " traces are being recorded already; end one of them first"));
  }
  auto recording = std::make_shared<Recording>(TakeStock(), geometry_);
  if (recording->header().containers.empty()) {
    return absl::FailedPreconditionError("no container of the public world is in use");
  }
  recordings_.push_back(recording);
  return recording;
}

bool Scheduler::IsFleetLarge() const {
  return geometry_.size() + demand_.live().size() > kLargeFleetContainers;
}

std::vector<ContainerKey> Scheduler::Summoned() const {
  std::vector<ContainerKey> summoned(demand_.summoned().begin(), demand_.summoned().end());
  if (summoned.empty()) return summoned;
  for (const ContainerKey container : Quarantined()) std::erase(summoned, container);
  return summoned;
}

void Scheduler::GrantWithoutPlan(std::span<const ContainerKey> containers,
                                 Commands& commands) const {
  for (const ContainerKey container : containers) {
    const WorkerId worker = ChooseWithoutPlan(container);
    if (worker != kNoWorker) commands.emplace_back(store::command::Grant{container, worker});
  }
}

// Where it is pinned, or beside the rest of its instance, or what wants it, or else where there is
// most room. Balancing passes put right what that gets wrong.
WorkerId Scheduler::ChooseWithoutPlan(ContainerKey container) const {
  if (const WorkerId pin = steering_.PinnedTo(container); mesh_.IsAccepting(pin)) return pin;
  for (const ContainerKey member : CompanyOf(geometry_, container)) {
    const WorkerId owner = PlacementOf(member).owner;
    if (mesh_.IsAccepting(owner)) return owner;
  }
  for (const Demand::Wanter& wanter : demand_.WantersOf(container)) {
    if (mesh_.IsAccepting(wanter.worker)) return wanter.worker;
  }
  WorkerId lightest = kNoWorker;
  for (const auto& [worker, record] : mesh_.ledger().workers()) {
    const bool lighter =
        lightest == kNoWorker || balancer_->LoadOf(worker) < balancer_->LoadOf(lightest);
    if (lighter && mesh_.IsAccepting(worker)) lightest = worker;
  }
  return lightest;
}

std::vector<planner::Assignment> Scheduler::Rebalance(Instant now) {
  return balancer_->Rebalance(TakeStock(), board_, now, /*asked_by_operator=*/true);
}

planner::Forecast Scheduler::DryRun(const planner::Policy& policy, Instant now) const {
  return balancer_->DryRun(TakeStock(), board_, now, &policy);
}

absl::StatusOr<planner::Explanation> Scheduler::Explain(ContainerKey container, Instant now) const {
  return balancer_->Explain(container, TakeStock(), board_, now);
}

void Scheduler::Start(std::span<const planner::Assignment> assignments, Instant now,
                      Commands& commands) {
  NoteMoves(assignments, now);
  for (const planner::Assignment& assignment : assignments) {
    if (assignment.from == kNoWorker) {
      commands.emplace_back(store::command::Grant{assignment.container, assignment.to});
      continue;
    }
    balancer_->NoteMove(assignment.container, now, assignment.reason);
    mesh_.moves().Explain(assignment.container, assignment.reason);
    commands.emplace_back(store::command::Reserve{assignment.container, assignment.to});
  }
}

void Scheduler::NoteMoves(std::span<const planner::Assignment> assignments, Instant now) {
  std::size_t moves = 0;
  for (const auto& [container, from, to, reason] : assignments) {
    if (from == kNoWorker || IsHome(container) || ++moves > kMaxLoggedMoves) continue;
    // An earlier move of the same container is still known by its owner.
    if (moves == 1) SettleDecisions(now);
    log::Info("moving a container", {{"container", geometry_.IdOf(container)},
                                     {"from", mesh_.NameOf(from)},
                                     {"to", mesh_.NameOf(to)},
                                     {"reason", reason}});
    decisions_.Add({.kind = "move",
                    .container = container,
                    .from = mesh_.NameOf(from),
                    .to = mesh_.NameOf(to),
                    .destination = to,
                    .reason = reason,
                    .outcome = DecisionLog::kMoving,
                    .containers = 1},
                   now);
  }
  if (moves <= kMaxLoggedMoves) return;
  const std::size_t further = moves - kMaxLoggedMoves;
  log::Info("moving further containers", {{"count", further}});
  decisions_.Add({.kind = "move", .reason = "the rest of the same batch", .containers = further},
                 now);
}

// One entry for each worker that gets any.
void Scheduler::NotePlacements(std::span<const planner::Assignment> assignments, Instant now) {
  std::map<WorkerId, DecisionLog::Entry> by_worker;
  for (const auto& [container, from, to, reason] : assignments) {
    if (from != kNoWorker || IsHome(container)) continue;
    DecisionLog::Entry& entry = by_worker[to];
    entry.container = entry.containers++ == 0 ? std::optional(container) : std::nullopt;
  }
  for (auto& [worker, entry] : by_worker) {
    entry.kind = "place";
    entry.to = mesh_.NameOf(worker);
    entry.reason = entry.container ? "it had no owner" : "they had no owner";
    decisions_.Add(std::move(entry), now);
  }
}

void Scheduler::SettleDecisions(Instant now) {
  decisions_.Settle([this](ContainerKey container) { return PlacementOf(container); }, now);
}

const std::deque<DecisionLog::Entry>& Scheduler::Decisions(Instant now) {
  SettleDecisions(now);
  return decisions_.entries();
}

std::string Scheduler::Verdict(Instant now) const {
  if (!gathered_) return "the planner is waiting for workers to join";
  if (const std::size_t moves = mesh_.moves().in_progress().size(); moves > 0) {
    return absl::StrCat(moves, moves == 1 ? " container is" : " containers are", " moving");
  }
  if (now < splitting_.measured_at()) {
    return "the planner is waiting for the loads of containers that it has split or merged";
  }
  const std::string& why = balancer_->why_resting();
  return why.empty() ? "the last pass moved containers, and the next may move more" : why;
}

bool Scheduler::IsWanted(const v1::LeaseRecord& reservation, Instant now) const {
  const WorkerId from{reservation.from_worker()};
  const WorkerId to{reservation.worker()};
  if (!mesh_.ledger().IsLiving(from) || !mesh_.ledger().IsLiving(to) ||
      mesh_.exits().IsLeaving(to)) {
    return false;
  }
  if (mesh_.exits().IsLeaving(from)) return true;
  const ContainerKey whole = geometry_.WholeOf(ContainerKey{reservation.container()});
  return steering_.PinnedTo(whole) != from && board_.HoldsOn(geometry_.IdOf(whole), now).empty();
}

planner::Placement Scheduler::PlacementOf(ContainerKey container) const {
  const store::Tenure tenure = mesh_.ledger().TenureOf(container);
  if (tenure.vacant()) {
    const std::vector<Demand::Wanter> wanters = demand_.WantersOf(container);
    return {.container = container,
            .saved_entities = tenure.lease == nullptr ? 0 : tenure.lease->entities(),
            .wanted_on = !wanters.empty() && wanters[0].here ? wanters[0].worker : kNoWorker};
  }
  const v1::LeaseRecord& newest =
      tenure.reservation != nullptr ? *tenure.reservation : *tenure.lease;
  return {.container = container,
          .owner = WorkerId{newest.worker()},
          .busy = tenure.moving() || !mesh_.briefing().IsActive(newest),
          .moving = tenure.moving()};
}

std::vector<ContainerKey> Scheduler::Quarantined() const {
  std::vector<ContainerKey> containers;
  for (const std::string& id : mesh_.ledger().world().quarantined()) {
    if (const std::optional<ContainerKey> container = LookUp(geometry_, mesh_.ledger(), id)) {
      std::ranges::copy(geometry_.PiecesOf(*container), std::back_inserter(containers));
    }
  }
  return containers;
}

planner::Fleet Scheduler::TakeStock() const {
  planner::Fleet fleet;
  for (const auto& [id, worker] : mesh_.ledger().workers()) {
    if (worker.fenced()) continue;
    fleet.workers.push_back({.id = id,
                             .name = worker.name(),
                             .leaving = mesh_.exits().DutyOf(id) == v1::DUTY_DRAIN,
                             .accepting = mesh_.IsAccepting(id),
                             .capacity = static_cast<float>(CapacityOf(worker))});
  }
  fleet.placements.reserve(geometry_.size() + demand_.live().size());
  for (std::uint32_t index = 0; index < geometry_.size(); ++index) {
    fleet.placements.push_back(PlacementOf(ContainerKey{index}));
  }
  for (const ContainerKey container : demand_.live()) {
    if ((IsFleetLarge() || IsHome(container)) && demand_.summoned().contains(container)) continue;
    const planner::Placement placement = PlacementOf(container);
    // A home weighs nothing and is soon gone, so the planner sees it only if it needs a new owner.
    const bool stays = placement.owner != kNoWorker && !mesh_.exits().IsLeaving(placement.owner);
    if (!IsHome(container) || !stays) fleet.placements.push_back(placement);
  }
  for (const ContainerKey container : Quarantined()) {
    const planner::Index index = fleet.IndexOf(container);
    if (index != planner::kNoIndex) fleet.placements[index].busy = true;
  }
  steering_.Apply(fleet);
  return fleet;
}

// It begins with the one that failed last time, so asking again and again costs about one scan.
bool Scheduler::AreAuthoredAll(absl::FunctionRef<bool(ContainerKey)> condition) const {
  for (std::size_t checked = 0; checked < geometry_.size(); ++checked) {
    if (!condition(ContainerKey{straggler_})) return false;
    straggler_ = (straggler_ + 1) % geometry_.size();
  }
  return true;
}

bool Scheduler::IsAllSimulated() const {
  const store::Ledger& ledger = mesh_.ledger();
  const std::vector<ContainerKey> quarantined = Quarantined();
  const auto is_simulated = [&](ContainerKey container) {
    const planner::Placement placement = PlacementOf(container);
    return (placement.owner != kNoWorker && (placement.moving || !placement.busy)) ||
           std::ranges::count(quarantined, container) > 0;
  };
  bool any_attached = false;
  for (const auto& [id, worker] : ledger.workers()) {
    any_attached |= mesh_.roster().IsAttached(id);
    if (!worker.fenced()) continue;
    for (const Epoch epoch : ledger.LeasesOf(id)) {
      if (!is_simulated(ContainerKey{ledger.FindLease(epoch)->container()})) return false;
    }
  }
  return any_attached && ledger.world().seeded() &&
         std::ranges::all_of(demand_.stranded(), is_simulated) && AreAuthoredAll(is_simulated);
}

}  // namespace tessera::orchestrator
