#include "worker/core/telemetry_document.h"

#include <algorithm>
#include <functional>
#include <span>

#include "common/json.h"

namespace tessera::worker {
namespace {

constexpr std::size_t kMaxContainerRows = 8192;
constexpr std::size_t kMaxHolds = 4096;
constexpr std::size_t kMaxLoadedCells = 32768;
constexpr std::size_t kMaxEntities = 4096;

// An empty container is worth a row only if the game still spends time on it.
constexpr Duration kNegligible = std::chrono::microseconds(1);

void WriteInterest(JsonWriter& json) {
  json.Key("interest").BeginObject().Key("regions").Integer(0).Key("filterMs").Integer(0);
  json.Key("global").Bool(false);
  for (const char* rate : {"entriesSent", "entriesTotal", "bytesSent", "bytesUnfiltered"}) {
    json.Key(rate).Integer(0);
  }
  json.Key("warning").String("").Key("gateways").BeginArray().EndArray().EndObject();
}

void WriteCells(const TelemetrySource& source, JsonWriter& json) {
  const auto write = [&](const Cell& cell) {
    json.BeginArray().Integer(cell.x).Integer(cell.y).Integer(cell.z).EndArray();
  };
  json.Key("origin");
  write(Cell());
  json.Key("loadedCells").BeginArray();
  std::size_t loaded = 0;
  for (const auto& [container, holding] : source.holdings.all()) {
    if (!holding.prepared || !source.geometry.IsCell(container)) continue;
    if (++loaded <= kMaxLoadedCells) write(source.geometry.CellOf(container).value_or(Cell()));
  }
  json.EndArray();
  if (loaded > kMaxLoadedCells) json.Key("loadedCellsTruncated").Bool(true);
}

void WriteHolds(const Geometry& geometry, std::span<const ContainerSample> samples,
                JsonWriter& json) {
  json.Key("holds").BeginArray();
  std::size_t held = 0;
  for (const ContainerSample& sample : samples) {
    if (sample.hold <= Duration::zero() || ++held > kMaxHolds) continue;
    json.BeginObject().Key("id").String(geometry.IdOf(sample.container));
    json.Key("seconds").Number(ToSeconds(sample.hold), 2).EndObject();
  }
  json.EndArray();
  if (held > kMaxHolds) json.Key("holdsTruncated").Bool(true);
}

void WriteContainer(const Geometry& geometry, const ContainerSample& sample, JsonWriter& json) {
  json.BeginObject().Key("id").String(geometry.IdOf(sample.container)).Key("owned").Integer(1);
  json.Key("players").Integer(0).Key("bots").Integer(0);
  json.Key("serverDriven").Integer(sample.entities).Key("other").Integer(0);
  json.Key("ghosts").Integer(0).Key("scope").String("").Key("cost").Number(sample.cost);
  if (sample.tick_time) {
    json.Key("tickMs").Number(ToMilliseconds(*sample.tick_time));
    json.Key("tickNs").Integer(sample.tick_time->count());
  }
  json.Key("bytesOut").Integer(0).Key("gatewayBytes").Integer(0).EndObject();
}

void WriteEntity(const EntitySample& entity, std::size_t slot, JsonWriter& json) {
  json.BeginArray().String(std::to_string(Raw(entity.id))).String("n");
  json.Number(entity.position.x, 2).Number(entity.position.y, 2).Number(entity.position.z, 2);
  json.Number(entity.yaw_degrees, 0).Integer(slot).EndArray();
}

// With too many entities, each container shows its share, so that the map is thinned evenly.
void WriteEntities(const Simulation& simulation, std::span<const ContainerSample> rows,
                   JsonWriter& json) {
  const std::size_t total = std::max(simulation.entity_count(), kMaxEntities);
  std::size_t passed = 0;
  std::size_t written = 0;
  json.Key("entities").BeginArray();
  for (std::size_t slot = 0; slot < rows.size(); ++slot) {
    passed += rows[slot].entities;
    const std::size_t quota = passed * kMaxEntities / total;
    simulation.VisitEntities(rows[slot].container, [&](const EntitySample& entity) {
      if (written == quota) return false;
      WriteEntity(entity, slot, json);
      ++written;
      return true;
    });
  }
  json.EndArray().Key("entitiesTruncated").Bool(written < simulation.entity_count());
}

}  // namespace

std::string WriteTelemetry(const TelemetrySource& source) {
  std::vector<ContainerSample> samples = source.simulation.Sample();
  JsonWriter json;
  json.BeginObject().Key("worker").String(source.name);
  json.Key("index").Integer(static_cast<std::uint16_t>(Raw(source.worker)));
  json.Key("tick").Integer(static_cast<std::uint32_t>(Raw(source.tick)));
  json.Key("detail").Bool(source.detail);
  WriteInterest(json);
  if (source.geometry.IsCell(ContainerKey{0})) WriteCells(source, json);
  WriteHolds(source.geometry, samples, json);
  json.Key("cohesion").BeginArray().EndArray().Key("portalLinks").BeginArray().EndArray();

  std::erase_if(samples, [](const ContainerSample& sample) {
    return sample.entities == 0 && sample.tick_time < kNegligible;
  });
  const bool truncated = samples.size() > kMaxContainerRows;
  if (truncated) {
    std::ranges::sort(samples, std::greater(), [](const ContainerSample& sample) {
      return std::pair(sample.tick_time, sample.container);
    });
    samples.resize(kMaxContainerRows);
  }
  json.Key("containers").BeginArray();
  for (const ContainerSample& sample : samples) WriteContainer(source.geometry, sample, json);
  json.EndArray();
  if (truncated) json.Key("containersTruncated").Bool(true);
  json.Key("carried").BeginArray().EndArray();
  if (source.detail) WriteEntities(source.simulation, samples, json);
  return json.EndObject().Take();
}

}  // namespace tessera::worker
