#include "common/process/mesh_access.h"

#include <unistd.h>

#include <array>

#include "common/process/address.h"
#include "common/process/mesh_file.h"
#include "common/process/token.h"
#include "common/status.h"

namespace tessera {

absl::Status MeshAccess::Complete(const std::string& folder) {
  data_folder = folder;
  if (orchestrators.empty()) {
    const absl::StatusOr<MeshFile> mesh = ReadMeshFile(data_folder);
    if (!mesh.ok() || mesh->stopped) {
      return absl::NotFoundError("no mesh is running in " + data_folder +
                                 ": start one with `tessera up`, or pass --data or --orchestrator");
    }
    orchestrators.push_back(mesh->grpc_address);
    followed_folder = data_folder;
  }
  for (const std::string& address : orchestrators) {
    TESSERA_RETURN_IF_ERROR(ParseAddress(address).status());
  }
  TESSERA_ASSIGN_OR_RETURN(token, FindToken(data_folder));
  return absl::OkStatus();
}

std::optional<std::string> MeshAccess::NewAddress(const std::string& known) const {
  if (followed_folder.empty()) return std::nullopt;
  const absl::StatusOr<MeshFile> mesh = ReadMeshFile(followed_folder);
  if (!mesh.ok() || mesh->grpc_address == known) return std::nullopt;
  return mesh->grpc_address;
}

std::string DefaultProcessName() {
  constexpr std::size_t kLongestHost = 50;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return std::string(host.data()).substr(0, kLongestHost) + "-" + std::to_string(getpid());
}

}  // namespace tessera
