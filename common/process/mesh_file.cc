#include "common/process/mesh_file.h"

#include <rapidjson/document.h>

#include "common/json.h"
#include "common/process/files.h"
#include "common/status.h"

namespace tessera {
namespace {

template <typename T>
bool ReadMember(const rapidjson::Value& object, const char* key, auto& target) {
  const auto member = object.FindMember(key);
  if (member == object.MemberEnd() || !member->value.Is<T>()) return false;
  target = member->value.Get<T>();
  return true;
}

}  // namespace

std::filesystem::path StorePath(const std::filesystem::path& data_folder) {
  return data_folder / "world.db";
}

std::filesystem::path TokenPath(const std::filesystem::path& data_folder) {
  return data_folder / "token";
}

std::filesystem::path TicketSecretPath(const std::filesystem::path& data_folder) {
  return data_folder / "ticket-secret";
}

std::filesystem::path MeshFilePath(const std::filesystem::path& data_folder) {
  return data_folder / "mesh.json";
}

absl::Status WriteMeshFile(const std::filesystem::path& data_folder, const MeshFile& mesh) {
  JsonWriter json;
  json.BeginObject();
  json.Key("grpc").String(mesh.grpc_address);
  json.Key("http").String(mesh.http_address);
  json.Key("pid").Integer(mesh.pid);
  json.Key("stopped").Bool(mesh.stopped);
  json.EndObject().EndLine();
  return WriteAtomically(MeshFilePath(data_folder), json.Take(), IfExists::kReplace);
}

absl::StatusOr<MeshFile> ReadMeshFile(const std::filesystem::path& data_folder) {
  const std::filesystem::path path = MeshFilePath(data_folder);
  TESSERA_ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(path));
  rapidjson::Document json;
  json.Parse<rapidjson::kParseIterativeFlag>(text.c_str());
  MeshFile mesh;
  const bool complete = !json.HasParseError() && json.IsObject() &&
                        ReadMember<const char*>(json, "grpc", mesh.grpc_address) &&
                        ReadMember<const char*>(json, "http", mesh.http_address) &&
                        ReadMember<std::int64_t>(json, "pid", mesh.pid) &&
                        ReadMember<bool>(json, "stopped", mesh.stopped);
  if (complete) return mesh;
  return absl::DataLossError(path.string() +
                             " is damaged: expected a JSON object of grpc, http, pid and stopped");
}

}  // namespace tessera
