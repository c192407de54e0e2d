#include "orchestrator/telemetry/geometry_json.h"

#include <algorithm>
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

void WriteOrigin(JsonWriter& json, const Geometry& geometry, ContainerKey container) {
  if (TypeOf(container) != ContainerType::kAuthored) {
    json.Key("runtime").Bool(true).Key("name").String(geometry.NameOf(container));
    const std::string scope = geometry.LabelOf(ScopeOf(container));
    if (!scope.empty()) json.Key("scope").String(scope);
  } else if (const std::optional<Cell> cell = geometry.CellOf(container)) {
    WriteCell(json.Key("cell"), *cell);
    json.Key("isCell").Bool(geometry.IsCell(container));
  }
}

void WriteContainer(JsonWriter& json, const Geometry& geometry, ContainerKey container,
                    std::size_t index, std::span<const ContainerKey> on_demand) {
  const auto is_shown = [&](ContainerKey other) {
    return !IsOnDemand(other) || std::ranges::binary_search(on_demand, other);
  };
  json.BeginObject();
  json.Key("id").String(geometry.IdOf(container));
  json.Key("index").Integer(index);
  WriteOrigin(json, geometry, container);
  if (geometry.IsSplit(container))
    json.Key("whole").String(geometry.IdOf(geometry.WholeOf(container)));
  const Box& box = geometry.BoxOf(container);
  json.Key("center").Vector(box.center);
  json.Key("size").Vector(box.size);
  WriteRotation(json.Key("rotation"), box.rotation);
  const std::optional<ContainerKey> parent = geometry.ParentOf(container);
  json.Key("parent").String(parent && is_shown(*parent) ? geometry.IdOf(*parent) : "");
  json.Key("neighbors").BeginArray();
  for (const ContainerKey neighbour : geometry.NeighboursOf(container)) {
    if (is_shown(neighbour)) json.String(geometry.IdOf(neighbour));
  }
  json.EndArray().EndObject();
}

}  // namespace

std::string GeometryJson(const Geometry& geometry, std::string_view world_name,
                         std::span<const ContainerKey> on_demand) {
  const v1::GeometrySpec& spec = geometry.spec();
  JsonWriter json;
  json.BeginObject();
  json.Key("partitioned").Bool(spec.has_grid());
  if (spec.has_grid()) WriteWorld(json.Key("world"), geometry, world_name);
  json.Key("ghostBandMargin").Number(spec.ghost_band_margin());
  json.Key("handoverHysteresis").Number(spec.handover_hysteresis());
  json.Key("containers").BeginArray();
  std::size_t index = 0;
  const auto write = [&](ContainerKey container) {
    WriteContainer(json, geometry, container, index++, on_demand);
  };
  while (index < geometry.size()) write(ContainerKey{index});
  for (const ContainerKey container : geometry.RuntimeContainers()) write(container);
  for (const ContainerKey container : on_demand) {
    if (!IsBoxless(container)) write(container);
  }
  for (const ContainerKey whole : geometry.Wholes()) {
    for (const ContainerKey piece : geometry.PiecesOf(whole)) {
      if (piece != whole) write(piece);
    }
  }
  return json.EndArray().EndObject().Take();
}

}  // namespace tessera::telemetry
