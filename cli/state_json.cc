#include "cli/state_json.h"

#include "cli/render.h"
#include "common/planning_json.h"

namespace tessera::cli {
namespace {

void WriteWorker(const v1::WorkerState& worker, JsonWriter& json) {
  json.BeginObject();
  json.Key("id").String(worker.id());
  json.Key("pid").Integer(worker.pid());
  json.Key("state").String(worker.state());
  json.Key("incarnation").Integer(worker.incarnation());
  json.Key("httpAddress").String(worker.http_address());
  json.Key("containers").Integer(worker.containers());
  json.Key("entities").Integer(worker.entities());
  json.Key("players").Integer(worker.players());
  json.Key("bots").Integer(worker.bots());
  json.Key("dormant").Integer(worker.dormant());
  json.Key("tickMs").Number(worker.tick_ms());
  json.Key("load").Number(worker.load());
  json.Key("capacity").Number(worker.capacity());
  json.Key("atCapacity").Bool(worker.at_capacity());
  json.Key("saveAgeSeconds").Number(worker.save_age_seconds());
  json.Key("saves").Integer(worker.saves());
  json.EndObject();
}

void WriteLease(const v1::LeaseState& lease, JsonWriter& json) {
  json.BeginObject();
  json.Key("container").String(lease.container());
  json.Key("worker").String(lease.worker());
  json.Key("epoch").Integer(lease.epoch());
  json.Key("state").String(lease.state());
  if (!lease.scope().empty()) json.Key("scope").String(lease.scope());
  if (!lease.name().empty()) json.Key("name").String(lease.name());
  if (!lease.whole().empty()) json.Key("whole").String(lease.whole());
  json.EndObject();
}

void WriteGateway(const v1::GatewayState& gateway, JsonWriter& json) {
  json.BeginObject();
  json.Key("id").String(gateway.id());
  json.Key("pid").Integer(gateway.pid());
  json.Key("state").String(gateway.state());
  json.Key("httpAddress").String(gateway.http_address());
  json.Key("clientUrl").String(gateway.client_url());
  json.Key("clients").Integer(gateway.clients());
  json.Key("uptimeSeconds").Number(gateway.uptime_seconds(), 1);
  json.EndObject();
}

void WriteLeader(const v1::GetStateResponse& state, JsonWriter& json) {
  const v1::LeaderState& leader = state.leader();
  json.BeginObject();
  json.Key("grpcAddress").String(leader.grpc_address());
  json.Key("httpAddress").String(leader.http_address());
  json.Key("pid").Integer(leader.pid());
  json.Key("sinceUnixMs").Integer(leader.since_unix_ms());
  json.Key("store").String(leader.store());
  json.Key("version").String(leader.version());
  json.Key("inDoubt").Bool(state.in_doubt());
  json.EndObject();
}

}  // namespace

std::string StateJson(const v1::GetStateResponse& state,
                      const std::optional<WorkerRange>& autoscale) {
  JsonWriter json;
  json.BeginObject();
  json.Key("world").String(state.world());
  json.Key("phase").String(state.phase());
  json.Key("unixMs").Integer(state.unix_ms());
  json.Key("tick").Integer(state.tick());
  json.Key("tickPeriodMs").Number(state.tick_period_ms());
  json.Key("policy").String(state.policy());
  json.Key("imbalance").Number(state.imbalance());
  json.Key("containers").Integer(state.containers());
  json.Key("idleContainers").Integer(state.idle_containers());
  json.Key("storeError").String(state.store_error());
  json.Key("quarantined").Strings(state.quarantined());
  WriteArray(state.workers(), WriteWorker, json.Key("workers"));
  WriteArray(state.leases(), WriteLease, json.Key("leases"));
  WriteArray(state.moves(), WriteMove, json.Key("moves"));
  WriteArray(state.holds(), WriteHold, json.Key("holds"));
  WriteArray(state.gateways(), WriteGateway, json.Key("gateways"));
  WriteArray(state.shut_portals(), WriteShutPortal, json.Key("shutPortals"));
  WriteLeader(state, json.Key("leader"));
  json.Key("plannerVerdict").String(state.planner_verdict());
  WritePlanningKeys(state, json);
  WriteAutoscaleKey(autoscale, json);
  WriteNamesKey(state.names(), json);
  return json.EndObject().EndLine().Take();
}

}  // namespace tessera::cli
