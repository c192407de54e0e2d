#include "cli/containers.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/table.h"
#include "common/geometry/spec.h"
#include "common/status.h"
#include "common/vectors.h"

namespace tessera::cli {
namespace {

Vec3 FromArray(const std::array<double, 3>& numbers) {
  return {numbers[0], numbers[1], numbers[2]};
}

std::string TextOf(const v1::Vector& vector) {
  return absl::StrFormat("%.10g,%.10g,%.10g", vector.x(), vector.y(), vector.z());
}

void WriteContainer(const v1::RuntimeContainer& container, JsonWriter& json) {
  constexpr int kRotationDecimals = 6;
  const Box box = ToBox(container.box());
  json.BeginObject().Key("id").String(container.id()).Key("name").String(container.box().id());
  json.Key("center").Vector(box.center).Key("size").Vector(box.size).Key("rotation").BeginArray();
  for (const double part : {box.rotation.x, box.rotation.y, box.rotation.z, box.rotation.w}) {
    json.Number(part, kRotationDecimals);
  }
  json.EndArray().Key("worker").String(container.worker()).EndObject();
}

}  // namespace

absl::Status AddContainer(const MeshLocation& location, const std::string& name,
                          const ContainerShape& shape, Console console) {
  if (std::isnan(shape.yaw_degrees) || std::abs(shape.yaw_degrees) > 360) {
    return absl::InvalidArgumentError("--yaw: expected degrees from -360 to 360");
  }
  v1::BoxSpec box;
  box.set_id(name);
  Assign(FromArray(shape.center), *box.mutable_center());
  Assign(FromArray(shape.size), *box.mutable_size());
  if (shape.yaw_degrees != 0) {
    Assign(Quaternion::FromYawDegrees(shape.yaw_degrees), *box.mutable_rotation());
  }
  TESSERA_ASSIGN_OR_RETURN(const v1::AddContainerResponse response,
                           MeshClient(location).AddContainer(box));
  JsonWriter json;
  WriteContainer(response.container(), json.BeginObject().Key("container"));
  return console.Report(absl::StrCat("Added ", name, ", as ", response.container().id(), ".\n"),
                        json);
}

absl::Status RemoveContainer(const MeshLocation& location, const std::string& container,
                             Console console) {
  TESSERA_ASSIGN_OR_RETURN(const v1::RemoveContainerResponse response,
                           MeshClient(location).RemoveContainer(container));
  JsonWriter json;
  return console.Report(
      absl::StrCat("Removed ", response.name(), ". Its entities go to their new homes.\n"),
      json.BeginObject().Key("removed").String(response.name()));
}

absl::Status ListContainers(const MeshLocation& location, Console console) {
  TESSERA_ASSIGN_OR_RETURN(const v1::ListContainersResponse response,
                           MeshClient(location).ListContainers());
  Table table({{"NAME"}, {"ID"}, {"CENTER"}, {"SIZE"}, {"WORKER"}});
  JsonWriter json;
  json.BeginObject().Key("containers").BeginArray();
  for (const v1::RuntimeContainer& container : response.containers()) {
    const v1::BoxSpec& box = container.box();
    table.AddRow(
        {box.id(), container.id(), TextOf(box.center()), TextOf(box.size()), container.worker()});
    WriteContainer(container, json);
  }
  return console.Report(response.containers().empty() ? "No runtime containers.\n" : table.Text(),
                        json.EndArray());
}

}  // namespace tessera::cli
