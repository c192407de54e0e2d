#include "orchestrator/leases/state.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/geometry/display_name.h"
#include "common/geometry/runtime_boxes.h"
#include "orchestrator/leases/operator_checks.h"

namespace tessera::orchestrator {
namespace {

const char* StateOf(const Core& core, const v1::WorkerRecord& worker, Instant now) {
  const Mesh& mesh = core.mesh();
  const WorkerId id{worker.id()};
  if (worker.fenced()) return mesh.ledger().HasFinished(id) ? "stopping" : "fenced";
  if (!mesh.roster().IsAttached(id) || mesh.liveness().IsSilent(id, now)) return "unreachable";
  if (mesh.ledger().world().phase() != v1::WORLD_PHASE_RUNNING) return "stopping";
  return mesh.exits().IsLeaving(id) || worker.draining() ? "draining" : "ready";
}

const char* StateOf(const Mesh& mesh, const v1::LeaseRecord& lease) {
  if (!mesh.ledger().IsLiving(WorkerId{lease.worker()})) return "recovering";
  return mesh.briefing().IsActive(lease) ? "active" : "loading";
}

void AddLease(const Core& core, ContainerKey container, v1::GetStateResponse& state) {
  const store::Tenure tenure = core.mesh().ledger().TenureOf(container);
  if (tenure.vacant()) return;
  const Geometry& geometry = core.geometry();
  const v1::LeaseRecord& record = tenure.current();
  v1::LeaseState& lease = *state.add_leases();
  lease.set_container(geometry.IdOf(container));
  if (TypeOf(container) != ContainerType::kAuthored) {
    lease.set_scope(geometry.LabelOf(ScopeOf(container)));
    lease.set_name(geometry.NameOf(container));
  }
  const ContainerKey whole = geometry.WholeOf(container);
  if (whole != container || geometry.IsSplit(whole)) lease.set_whole(geometry.IdOf(whole));
  lease.set_worker(core.mesh().NameOf(WorkerId{record.worker()}));
  lease.set_epoch(record.epoch());
  lease.set_state(StateOf(core.mesh(), record));
}

void AddMoves(const Core& core, v1::GetStateResponse& state) {
  const Moves& moves = core.mesh().moves();
  for (const auto& [epoch, move] : moves.in_progress()) {
    if (IsHome(move.container)) continue;
    *state.add_moves() = DescribeMove(core, moves.AssignmentOf(epoch), move.stage);
  }
}

v1::HotSpot DescribeHotSpot(const planner::HotSpot& spot) {
  v1::HotSpot state;
  state.mutable_containers()->Add(spot.containers.begin(), spot.containers.end());
  state.set_worker(spot.worker);
  state.set_dominant(std::string(spot.dominant));
  state.set_utilization(spot.utilization);
  state.set_cause(spot.cause);
  state.set_reason(spot.reason);
  return state;
}

std::string CountOfWorkers(std::size_t count) {
  return absl::StrCat(count, count == 1 ? " worker" : " workers");
}

std::string ScalingVerdict(const Core& core, const v1::ScalingState& scaling) {
  const std::size_t living = std::ranges::count_if(
      core.mesh().ledger().workers(), [](const auto& entry) { return !entry.second.fenced(); });
  const std::size_t advised = scaling.advised_workers();
  std::string verdict = absl::StrCat("the load calls for ", CountOfWorkers(advised));
  if (advised == living) {
    verdict += ", as many as there are";
  } else if (advised > living) {
    absl::StrAppend(&verdict, ", ", advised - living, " more than there are");
  } else {
    absl::StrAppend(&verdict, ", ", living - advised, " fewer than there are");
  }
  if (scaling.by_hand()) {
    absl::StrAppend(&verdict, "; an operator has asked for ", scaling.desired_workers());
  }
  if (!scaling.has_blocker()) return verdict;
  const std::string& id = scaling.blocker().container();
  const std::optional<ContainerKey> container = core.geometry().Find(id);
  return absl::StrCat(verdict, "; more would not relieve ",
                      container ? DisplayNameOf(core.geometry(), *container) : id, " (",
                      scaling.blocker().reason(), ")");
}

void AddPlanning(const Core& core, Instant now, v1::GetStateResponse& state) {
  const planner::Balancer& balancer = core.scheduler().balancer();
  state.set_policy(std::string(balancer.policy_name()));
  state.set_file_policy(core.steering().file_policy());
  state.set_imbalance(balancer.imbalance());
  *state.mutable_scaling() = DescribeScaling(core);
  for (const Steering::Pin& pin : core.steering().Pins()) *state.add_pins() = DescribePin(pin);
  for (const ContainerKey container : balancer.at_capacity().containers()) {
    state.add_at_capacity(core.geometry().IdOf(container));
  }
  state.set_planner_verdict(core.Phase().starts_with("stop") ? "the world is stopping"
                                                             : core.scheduler().Verdict(now));
  for (const std::string& policy : planner::PolicyNames()) state.add_policies(policy);
  for (const planner::HotSpot& spot : balancer.hot_spots()) {
    *state.add_hot_spots() = DescribeHotSpot(spot);
  }
  for (const ShutPortal& portal : FindShutPortals(core, now)) {
    *state.add_shut_portals() = DescribeShutPortal(portal);
  }
}

v1::GatewayState DescribeGateway(const Guide::Gateway& gateway, Instant now) {
  const v1::GuideRequest& heartbeat = gateway.heartbeat;
  v1::GatewayState state;
  state.set_id(heartbeat.gateway().name());
  state.set_pid(heartbeat.pid());
  state.set_state(gateway.IsReachable(now) ? "ready" : "unreachable");
  state.set_http_address(heartbeat.http_address());
  state.set_client_url(heartbeat.client_url());
  state.set_clients(heartbeat.clients());
  state.set_uptime_seconds(ToSeconds(now - gateway.opened));
  return state;
}

v1::SaveTotals DescribeSaves(const Core& core) {
  const v1::SavePeriod& period = core.mesh().ledger().world().period();
  v1::SaveTotals totals;
  totals.set_since_unix_ms(period.since_unix_ms());
  totals.set_entities_written(period.entities_written());
  totals.set_players_written(period.players_written());
  totals.set_flush_seconds(core.config().world().flush_seconds());
  return totals;
}

}  // namespace

v1::GetStateResponse DescribeState(const Core& core, Instant now) {
  v1::GetStateResponse state = SummariseState(core, now);
  if (!core.IsAdopted()) return state;
  for (std::uint32_t index = 0; index < core.geometry().size(); ++index) {
    AddLease(core, ContainerKey{index}, state);
  }
  for (const ContainerKey container : core.demand().live()) {
    if (!IsHome(container)) AddLease(core, container, state);
  }
  return state;
}

absl::Status AddLeasesOf(const Core& core,
                         const google::protobuf::RepeatedPtrField<std::string>& containers,
                         v1::GetStateResponse& state) {
  for (const std::string& name : containers) {
    TESSERA_ASSIGN_OR_RETURN(const ContainerKey container, FindContainer(core, name));
    if (core.IsAdopted()) AddLease(core, container, state);
  }
  return absl::OkStatus();
}

LeaseCounts CountLeases(const Core& core) {
  LeaseCounts counts;
  if (!core.IsAdopted()) return counts;
  const store::Ledger& ledger = core.mesh().ledger();
  const Tenancy& tenancy = core.mesh().tenancy();
  for (const auto& [id, worker] : ledger.workers()) {
    (worker.fenced() ? counts.recovering : counts.active) += tenancy.CountOf(id);
  }
  for (const ContainerKey container : tenancy.loading()) {
    if (ledger.IsLiving(tenancy.OwnerOf(container))) ++counts.loading;
  }
  counts.active -= counts.loading;
  return counts;
}

v1::GetStateResponse SummariseState(const Core& core, Instant now) {
  v1::GetStateResponse state;
  state.set_world(core.config().world().name());
  state.set_phase(std::string(core.Phase()));
  state.set_tick(Raw(core.clock().TickAt(now)));
  state.set_unix_ms(ToUnixMs(core.WallTimeAt(now)));
  *state.mutable_saves() = DescribeSaves(core);
  state.set_tick_period_ms(ToMilliseconds(core.clock().period()));
  const absl::btree_set<ContainerKey>& live = core.demand().live();
  state.set_open_homes(std::distance(live.lower_bound(KeyOf(ContainerType::kHome, 0)), live.end()));
  state.set_containers(core.geometry().size() + live.size() - state.open_homes());
  state.set_active_containers(CountLeases(core).active);
  state.set_idle_containers(core.mesh().ledger().idle_leases());
  state.set_store_error(core.store().Trouble(now));
  *state.mutable_quarantined() = core.mesh().ledger().world().quarantined();

  AddPlanning(core, now, state);
  if (core.IsAdopted()) AddMoves(core, state);
  for (const auto& [id, record] : core.mesh().ledger().workers()) {
    *state.add_workers() = DescribeWorker(core, record, now);
  }
  for (const Guide::Gateway* gateway : core.guide().Gateways()) {
    *state.add_gateways() = DescribeGateway(*gateway, now);
  }
  for (const telemetry::Hold& hold : core.board().LiveHolds(now)) {
    *state.add_holds() = DescribeHold(hold, now);
  }
  return state;
}

v1::RuntimeContainer DescribeContainer(const Core& core, const v1::BoxSpec& box) {
  const ContainerKey key = RuntimeKeyOf(box.id());
  v1::RuntimeContainer container;
  container.set_id(core.geometry().IdOf(key));
  *container.mutable_box() = box;
  const store::Tenure tenure = core.mesh().ledger().TenureOf(key);
  if (!tenure.vacant()) {
    container.set_worker(core.mesh().NameOf(WorkerId{tenure.current().worker()}));
  }
  return container;
}

v1::WorkerState DescribeWorker(const Core& core, const v1::WorkerRecord& record, Instant now) {
  const WorkerId id{record.id()};
  v1::WorkerState worker;
  worker.set_id(record.name());
  worker.set_pid(record.pid());
  worker.set_state(StateOf(core, record, now));
  worker.set_incarnation(record.id());
  worker.set_http_address(record.http_address());
  worker.set_containers(core.mesh().tenancy().CountOf(id));
  worker.set_load(core.scheduler().balancer().LoadOf(id));
  worker.set_capacity(CapacityOf(record));
  worker.set_at_capacity(core.scheduler().balancer().at_capacity().workers().contains(id));
  worker.set_save_age_seconds(ToSeconds(core.mesh().liveness().SaveAge(id, now)));
  worker.set_saves(record.save_sequence());
  const auto summary = core.board().SummaryOf(record.name(), now);
  if (summary && !record.fenced()) {
    worker.set_tick_ms(summary->tick_ms);
    worker.set_players(summary->players);
    worker.set_bots(summary->bots);
  }
  const v1::Heartbeat& heartbeat = core.mesh().liveness().LatestHeartbeat(id);
  worker.set_entities(heartbeat.entities());
  worker.set_dormant(heartbeat.dormant());
  return worker;
}

v1::ShutPortal DescribeShutPortal(const ShutPortal& portal) {
  v1::ShutPortal state;
  state.set_portal(portal.portal);
  state.set_holder(Raw(portal.holder));
  for (const Steering::Pin& pin : portal.pins) *state.add_pins() = DescribePin(pin);
  return state;
}

const char* NameOfStage(v1::LeaseStage stage) {
  if (stage == v1::LEASE_STAGE_UNSPECIFIED) return "proposed";
  return stage == v1::LEASE_STAGE_PREPARING ? "preparing" : "transferring";
}

v1::MoveState DescribeMove(const Core& core, const planner::Assignment& move,
                           v1::LeaseStage stage) {
  v1::MoveState state;
  state.set_container(core.geometry().IdOf(move.container));
  state.set_from(core.mesh().NameOf(move.from));
  state.set_to(core.mesh().NameOf(move.to));
  state.set_stage(NameOfStage(stage));
  state.set_reason(move.reason);
  return state;
}

v1::PinState DescribePin(const Steering::Pin& pin) {
  v1::PinState state;
  state.set_container(pin.container);
  state.set_worker(pin.worker);
  state.set_from_file(pin.from_file);
  return state;
}

v1::ScalingState DescribeScaling(const Core& core) {
  v1::ScalingState state;
  const std::uint32_t by_hand = core.steering().workers_by_hand();
  state.set_by_hand(by_hand > 0);
  state.set_advised_workers(core.scheduler().AdvisedWorkers());
  state.set_desired_workers(by_hand > 0 ? by_hand : state.advised_workers());
  if (const auto& hot_spot = core.scheduler().balancer().sizing().blocker) {
    v1::ScalingBlocker& blocker = *state.mutable_blocker();
    blocker.set_container(hot_spot->containers.front());
    blocker.set_dominant(std::string(hot_spot->dominant));
    blocker.set_utilization(hot_spot->utilization);
    blocker.set_cause(hot_spot->cause);
    blocker.set_reason(hot_spot->reason);
  }
  state.set_verdict(ScalingVerdict(core, state));
  return state;
}

v1::HoldState DescribeHold(const telemetry::Hold& hold, Instant now) {
  v1::HoldState state;
  state.set_container(hold.container);
  state.set_seconds(ToSeconds(hold.deadline - now));
  state.set_worker(hold.worker);
  return state;
}

}  // namespace tessera::orchestrator
