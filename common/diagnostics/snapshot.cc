#include "common/diagnostics/snapshot.h"

#include <map>

namespace tessera::diagnostics {
namespace {

void WriteEvent(const v1::DiagnosticEvent& event, JsonWriter& json) {
  json.BeginObject();
  json.Key("schemaVersion").Integer(event.schema_version());
  json.Key("monotonicMs").Integer(event.monotonic_ms());
  json.Key("worldEpoch").Integer(event.world_epoch());
  json.Key("networkRole").String(event.network_role());
  json.Key("side").String(event.side());
  json.Key("channel").String(event.channel());
  json.Key("owner").String(event.owner());
  json.Key("entity").String(event.entity());
  json.Key("action").String(event.action());
  json.Key("requestRevision").Integer(event.request_revision());
  json.Key("correlationId").String(event.correlation_id());
  json.Key("stage").String(event.stage());
  json.Key("outcome").String(event.outcome());
  json.Key("reasonCode").String(event.reason_code());
  json.Key("retryCount").Integer(event.retry_count());
  json.Key("elapsedMs").Integer(event.elapsed_ms());
  json.Key("suppressedCount").Integer(event.suppressed_count());
  json.EndObject();
}

void WriteHealth(const v1::DiagnosticSnapshot& snapshot, JsonWriter& json) {
  json.Key("schemaVersion").Integer(snapshot.schema_version());
  json.Key("worldEpoch").Integer(snapshot.world_epoch());
  json.Key("worldRole").String(snapshot.world_role());
  json.Key("build").String(snapshot.build());
  json.Key("registryFingerprint").String(snapshot.registry_fingerprint());
  json.Key("mappingState").String(snapshot.mapping_state());
  json.Key("protocolVersion").Integer(snapshot.protocol_version());
  json.Key("verbose").Bool(snapshot.verbose());
  json.Key("counters").BeginObject();
  const std::map<std::string, std::uint64_t> in_order(snapshot.counters().begin(),
                                                      snapshot.counters().end());
  for (const auto& [name, count] : in_order) json.Key(name).Integer(count);
  json.EndObject();
  json.Key("counterOverflow").Integer(snapshot.counter_overflow());
  json.Key("activePending").Integer(snapshot.active_pending());
  json.Key("averageEndToEndMs").Integer(snapshot.average_end_to_end_ms());
  json.Key("maxEndToEndMs").Integer(snapshot.max_end_to_end_ms());
}

}  // namespace

void WriteSnapshot(const v1::DiagnosticSnapshot& snapshot, JsonWriter& json) {
  WriteHealth(snapshot, json.BeginObject());
  json.Key("events").BeginArray();
  for (const v1::DiagnosticEvent& event : snapshot.events()) WriteEvent(event, json);
  json.EndArray().EndObject();
}

std::string HealthSummary(const v1::DiagnosticSnapshot& snapshot) {
  JsonWriter json;
  WriteHealth(snapshot, json.BeginObject());
  return json.EndObject().Take();
}

}  // namespace tessera::diagnostics
