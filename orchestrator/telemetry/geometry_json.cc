#include "orchestrator/telemetry/geometry_json.h"

#include <cstdint>
#include <optional>

#include "common/json.h"
#include "tessera/v1/world.pb.h"

namespace tessera::telemetry {
namespace {

void WriteCell(JsonWriter& json, const Cell& cell) {
  json.BeginArray().Integer(cell.x).Integer(cell.y).Integer(cell.z).EndArray();
}

void WriteRotation(JsonWriter& json, const Quaternion& rotation) {
  json.BeginArray();
  for (const double part : {rotation.x, rotation.y, rotation.z, rotation.w}) json.Number(part);
  json.EndArray();
}

void WriteWorld(JsonWriter& json, const Geometry& geometry, std::string_view name) {
  const v1::Vector& cell_size = geometry.spec().grid().cell_size();
  json.BeginObject();
  json.Key("name").String(name);
  json.Key("cellSize").Vector({cell_size.x(), cell_size.y(), cell_size.z()});
  json.Key("cells").BeginArray();
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    const ContainerKey container{index};
    const std::optional<Cell> cell = geometry.CellOf(container);
    if (!cell || !geometry.IsCell(container)) continue;
    json.BeginObject();
    WriteCell(json.Key("coord"), *cell);
    // The format names an engine's scene here, and Tessera has none.
    json.Key("scene").String("");
    json.EndObject();
  }
  json.EndArray().EndObject();
}

void WriteContainer(JsonWriter& json, const Geometry& geometry, ContainerKey container) {
  json.BeginObject();
  json.Key("id").String(geometry.IdOf(container));
  json.Key("index").Integer(Raw(container));
  if (const std::optional<Cell> cell = geometry.CellOf(container)) {
    WriteCell(json.Key("cell"), *cell);
    json.Key("isCell").Bool(geometry.IsCell(container));
  }
  const Box& box = geometry.BoxOf(container);
  json.Key("center").Vector(box.center);
  json.Key("size").Vector(box.size);
  WriteRotation(json.Key("rotation"), box.rotation);
  const std::optional<ContainerKey> parent = geometry.ParentOf(container);
  json.Key("parent").String(parent ? geometry.IdOf(*parent) : "");
  json.Key("neighbors").BeginArray();
  for (const ContainerKey neighbour : geometry.NeighboursOf(container)) {
    json.String(geometry.IdOf(neighbour));
  }
  json.EndArray().EndObject();
}

}  // namespace

std::string GeometryJson(const Geometry& geometry, std::string_view world_name) {
  const v1::GeometrySpec& spec = geometry.spec();
  JsonWriter json;
  json.BeginObject();
  json.Key("partitioned").Bool(spec.has_grid());
  if (spec.has_grid()) WriteWorld(json.Key("world"), geometry, world_name);
  json.Key("ghostBandMargin").Number(spec.ghost_band_margin());
  json.Key("handoverHysteresis").Number(spec.handover_hysteresis());
  json.Key("containers").BeginArray();
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    WriteContainer(json, geometry, ContainerKey{index});
  }
  return json.EndArray().EndObject().Take();
}

}  // namespace tessera::telemetry
