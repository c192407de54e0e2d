#include "orchestrator/api/state_json.h"

#include "common/json.h"
#include "common/planning_json.h"
#include "orchestrator/leases/state.h"

namespace tessera::orchestrator {
namespace {

void WriteWorkers(const Core& core, const v1::GetStateResponse& state, Instant now,
                  JsonWriter& json) {
  json.Key("workers").BeginArray();
  for (const v1::WorkerState& worker : state.workers()) {
    json.BeginObject().Key("id").String(worker.id()).Key("pid").Integer(worker.pid());
    json.Key("state").String(worker.state()).Key("incarnation").Integer(worker.incarnation());
    json.Key("httpAddress").String(worker.http_address());
    json.Key("containers").Integer(worker.containers()).Key("entities").Integer(worker.entities());
    json.Key("dormant").Integer(worker.dormant());
    json.Key("tickMs").Number(worker.tick_ms()).Key("load").Number(worker.load());
    json.Key("capacity").Number(worker.capacity()).Key("atCapacity").Bool(worker.at_capacity());
    json.Key("saveAgeSeconds").Number(worker.save_age_seconds());
    json.Key("saves").Integer(worker.saves());
    core.board().WriteInterest(json.Key("interest"), worker.id(), now);
    json.EndObject();
  }
  json.EndArray();
}

void WriteGateways(const v1::GetStateResponse& state, JsonWriter& json) {
  json.Key("gateways").BeginArray();
  for (const v1::GatewayState& gateway : state.gateways()) {
    json.BeginObject().Key("id").String(gateway.id()).Key("pid").Integer(gateway.pid());
    json.Key("state").String(gateway.state()).Key("httpAddress").String(gateway.http_address());
    json.Key("clientUrl").String(gateway.client_url()).Key("clients").Integer(gateway.clients());
    json.Key("uptimeSeconds").Number(gateway.uptime_seconds()).EndObject();
  }
  json.EndArray();
}

void WriteLeases(const v1::GetStateResponse& state, JsonWriter& json) {
  json.Key("leases").BeginArray();
  for (const v1::LeaseState& lease : state.leases()) {
    json.BeginObject().Key("container").String(lease.container());
    json.Key("worker").String(lease.worker()).Key("epoch").Integer(lease.epoch());
    json.Key("state").String(lease.state());
    if (!lease.scope().empty()) json.Key("scope").String(lease.scope());
    if (!lease.name().empty()) json.Key("name").String(lease.name());
    if (!lease.whole().empty()) json.Key("whole").String(lease.whole());
    json.EndObject();
  }
  json.EndArray();
}

void WriteAssignment(const planner::Balancer& balancer, const v1::GetStateResponse& state,
                     JsonWriter& json) {
  json.Key("assignment").BeginObject().Key("policy").String(state.policy());
  json.Key("rebalances").Integer(balancer.rebalances()).Key("moves").BeginArray();
  for (const v1::MoveState& move : state.moves()) {
    json.BeginObject().Key("container").String(move.container());
    json.Key("from").String(move.from()).Key("to").String(move.to());
    json.Key("reason").String(move.reason()).Key("stage").String(move.stage()).EndObject();
  }
  balancer.WriteSaturated(json.EndArray().Key("saturated"));
  json.EndObject();
}

}  // namespace

std::string StateJson(const Core& core, Instant now) {
  const v1::GetStateResponse state = DescribeState(core, now);
  const planner::Balancer& balancer = core.scheduler().balancer();
  JsonWriter json;
  json.BeginObject().Key("world").String(state.world()).Key("phase").String(state.phase());
  json.Key("tick").Integer(state.tick()).Key("imbalance").Number(state.imbalance());
  json.Key("storeError").String(state.store_error());
  json.Key("quarantined").Strings(state.quarantined());
  json.Key("idleContainers").Integer(state.idle_containers());
  WriteWorkers(core, state, now, json);
  WriteGateways(state, json);
  WriteLeases(state, json);
  json.Key("cohesion").BeginObject();
  core.board().WriteHolds(json.Key("holds"), now);
  core.board().WriteGroups(json.Key("groups"), now);
  balancer.WriteUnsplittable(json.Key("unsplittable"));
  json.EndObject();
  WriteAssignment(balancer, state, json);
  WritePlanningKeys(state, json);
  core.board().WriteCost(json.Key("cost"), now);
  return json.EndObject().Take();
}

}  // namespace tessera::orchestrator
