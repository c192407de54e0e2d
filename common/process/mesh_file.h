// The files of a data folder, among them the one that says where its mesh listens.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tessera {

inline constexpr const char* kDefaultDataFolder = "./tessera-data";

std::filesystem::path StorePath(const std::filesystem::path& data_folder);         // world.db
std::filesystem::path TokenPath(const std::filesystem::path& data_folder);         // token
std::filesystem::path MeshFilePath(const std::filesystem::path& data_folder);      // mesh.json
std::filesystem::path TicketSecretPath(const std::filesystem::path& data_folder);  // ticket-secret

// Written by the orchestrator. It outlives a crash, so it does not prove that a mesh is running.
struct MeshFile {
  std::string grpc_address;
  std::string http_address;
  std::int64_t pid = 0;
  bool stopped = false;  // The world was saved and stopped on purpose.

  bool operator==(const MeshFile&) const = default;
};

// Makes the folder if need be. A reader sees the old file or the new, never a part.
absl::Status WriteMeshFile(const std::filesystem::path& data_folder, const MeshFile& mesh);

// NOT_FOUND if there is none.
absl::StatusOr<MeshFile> ReadMeshFile(const std::filesystem::path& data_folder);

}  // namespace tessera
