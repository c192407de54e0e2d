// The board's read routes, and its pieces of /api/state.

#include <algorithm>

#include "absl/time/time.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::telemetry {
namespace {

std::string FormatUtc(WallTime time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E7SZ",
                          absl::FromUnixNanos(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

bool CostlierFirst(const CostRow& a, const CostRow& b) {
  if (a.row->tick_ms != b.row->tick_ms) return a.row->tick_ms > b.row->tick_ms;
  return a.row->id < b.row->id;
}

}  // namespace

std::string Board::MapJson(Instant now, WallTime wall_time, std::uint64_t geometry_version) {
  Expire(now);
  WantDetail(now);

  JsonWriter json;
  json.BeginObject();
  json.Key("serverTimeUtc").String(FormatUtc(wall_time));
  json.Key("geometryVersion").Integer(geometry_version);
  json.Key("workers").BeginArray();
  for (const auto& [worker, post] : posts_) {
    json.BeginObject();
    json.Key("id").String(worker);
    json.Key("ageSeconds").Number(ToSeconds(now - post->received));
    json.Key("doc").Verbatim(post->document.text);
    json.EndObject();
  }
  return json.EndArray().EndObject().Take();
}

std::string Board::CostJson(Instant now) const {
  JsonWriter json;
  json.BeginObject();
  json.Key("tickPeriodMs").Number(cost_.tick_period_ms);
  json.Key("linkBytesPerSec").Number(cost_.link_bytes_per_second);
  json.Key("capacitySaturation").Number(cost_.capacity_saturation);
  WriteCost(json.Key("containers"), now);
  return json.EndObject().Take();
}

void Board::WriteCost(JsonWriter& json, Instant now) const {
  std::vector<CostRow> rows = CostRows(now);
  std::ranges::sort(rows, CostlierFirst);
  json.BeginArray();
  for (const auto& [row, worker, tick_share] : rows) {
    const Saturation saturation = cost_.SaturationOf(*row);
    json.BeginObject();
    json.Key("id").String(row->id);
    json.Key("scope").String(row->scope);
    json.Key("worker").String(worker);
    json.Key("cost").Number(row->cost.value_or(0));
    json.Key("tickMs").Number(row->tick_ms);
    json.Key("tickShare").Number(tick_share);
    json.Key("bytesOut").Integer(row->bytes_out);
    json.Key("gatewayBytes").Integer(row->gateway_bytes);
    json.Key("ghosts").Integer(row->ghosts);
    json.Key("dominant").String(saturation.dominant);
    json.Key("saturation").Number(saturation.share);
    json.Key("atCapacity").Bool(cost_.AtCapacity(saturation.share));
    json.EndObject();
  }
  json.EndArray();
}

void Board::WriteHolds(JsonWriter& json, Instant now) const {
  json.BeginArray();
  for (const Hold& hold : LiveHolds(now)) {
    json.BeginObject();
    json.Key("container").String(hold.container);
    json.Key("seconds").Number(ToSeconds(hold.deadline - now), 1);
    json.Key("worker").String(hold.worker);
    json.EndObject();
  }
  json.EndArray();
}

void Board::WriteGroups(JsonWriter& json, Instant now) const {
  json.BeginArray();
  for (const CohesionEntry& entry : Cohesion(now)) {
    json.BeginObject();
    json.Key("group").Integer(entry.group);
    json.Key("members").Integer(entry.members);
    if (entry.group == 0) {
      json.Key("label").String(entry.label);
      json.Key("detail").String(entry.detail);
    }
    json.Key("containers").Strings(entry.containers);
    json.Key("workers").Strings(entry.workers);
    json.Key("split").Bool(entry.split);
    json.EndObject();
  }
  json.EndArray();
}

void Board::WriteInterest(JsonWriter& json, std::string_view worker, Instant now) const {
  const Post* post = FindLive(worker, now);
  const Interest interest =
      post != nullptr ? post->document.interest.value_or(Interest{}) : Interest{};
  json.BeginObject();
  json.Key("regions").Integer(interest.regions);
  json.Key("filterMs").Number(interest.filter_ms);
  json.Key("global").Bool(interest.global);
  json.Key("entriesSent").Integer(interest.entries_sent);
  json.Key("entriesTotal").Integer(interest.entries_total);
  json.Key("bytesSent").Integer(interest.bytes_sent);
  json.Key("bytesUnfiltered").Integer(interest.bytes_unfiltered);
  json.Key("warning").String(interest.warning);
  json.Key("gateways").Integer(interest.gateways);
  json.EndObject();
}

}  // namespace tessera::telemetry
