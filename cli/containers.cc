#include "cli/containers.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/mesh_client.h"
#include "cli/table.h"
#include "common/geometry/spec.h"
#include "common/status.h"
#include "common/vectors.h"

namespace tessera::cli {
namespace {

struct ContainerShape {
  std::string name;
  std::array<double, 3> center{};
  std::array<double, 3> size{};
  double yaw_degrees = 0;
};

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

absl::Status AddContainer(const MeshLocation& location, const ContainerShape& shape,
                          Console console) {
  v1::AddContainerRequest request;
  v1::BoxSpec& box = *request.mutable_box();
  box.set_id(shape.name);
  Assign(FromArray(shape.center), *box.mutable_center());
  Assign(FromArray(shape.size), *box.mutable_size());
  if (shape.yaw_degrees != 0) {
    Assign(Quaternion::FromYawDegrees(shape.yaw_degrees), *box.mutable_rotation());
  }
  TESSERA_ASSIGN_OR_RETURN(const v1::AddContainerResponse response,
                           MeshClient(location).Call<v1::AddContainerResponse>(request));
  JsonWriter json;
  WriteContainer(response.container(), json.BeginObject().Key("container"));
  return console.Report(
      absl::StrCat("Added ", shape.name, ", as ", response.container().id(), ".\n"), json);
}

absl::Status RemoveContainer(const MeshLocation& location, const std::string& container,
                             Console console) {
  v1::RemoveContainerRequest request;
  request.set_container(container);
  TESSERA_ASSIGN_OR_RETURN(const v1::RemoveContainerResponse response,
                           MeshClient(location).Call<v1::RemoveContainerResponse>(request));
  JsonWriter json;
  return console.Report(
      absl::StrCat("Removed ", response.name(), ". Its entities go to their new homes.\n"),
      json.BeginObject().Key("removed").String(response.name()));
}

absl::Status ListContainers(const MeshLocation& location, Console console) {
  TESSERA_ASSIGN_OR_RETURN(
      const v1::ListContainersResponse response,
      MeshClient(location).Call<v1::ListContainersResponse>(v1::ListContainersRequest()));
  Table table({{"NAME"}, {.heading = "ID", .spare = true}, {"CENTER"}, {"SIZE"}, {"WORKER"}});
  JsonWriter json;
  json.BeginObject().Key("containers").BeginArray();
  for (const v1::RuntimeContainer& container : response.containers()) {
    const v1::BoxSpec& box = container.box();
    table.AddRow(
        {box.id(), container.id(), TextOf(box.center()), TextOf(box.size()), container.worker()});
    WriteContainer(container, json);
  }
  return console.Report(
      response.containers().empty() ? "No runtime containers.\n" : table.Text(Console::Width()),
      json.EndArray());
}

}  // namespace

void AddContainerCommands(Subcommand& root) {
  Subcommand& group = root.Add("container", "Add, remove or list runtime containers");

  Subcommand& add = group.Add("add", "Make a container, or reshape one");
  auto& shape = add.Keep<ContainerShape>();
  add.Positional("NAME", Text(shape.name), "What to call it").Offers(Offer::kRuntimeContainers);
  add.Option("--center X,Y,Z", Triple(shape.center), "Its centre").Required();
  add.Option("--size X,Y,Z", Triple(shape.size), "Its full extent").Required();
  add.Option("--yaw DEGREES", Number(shape.yaw_degrees, -360, 360), "Its rotation about y");
  add.TakesMesh().Example("tessera container add market --center 100,0,-40 --size 60,20,60",
                          "Give a busy spot a container of its own");
  add.Runs([&shape](const Context& context) {
    return AddContainer(context.mesh, shape, context.console);
  });

  Subcommand& remove = group.Add("remove", "Remove one, and keep its entities");
  auto& name = remove.Keep<std::string>();
  remove.Positional("NAME", Text(name), "As in `tessera container list`")
      .Offers(Offer::kRuntimeContainers);
  remove.TakesMesh().Example("tessera container remove market", "Give its space back");
  remove.Runs([&name](const Context& context) {
    return RemoveContainer(context.mesh, name, context.console);
  });

  Subcommand& list = group.Add("list", "List them, with their owners");
  list.TakesMesh().Example("tessera container list", "See which there are");
  list.Runs([](const Context& context) { return ListContainers(context.mesh, context.console); });
}

}  // namespace tessera::cli
