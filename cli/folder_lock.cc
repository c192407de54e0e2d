#include "cli/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "common/process/address.h"
#include "common/process/mesh_file.h"
#include "common/process/shell_word.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

absl::Status FolderInUse(const std::filesystem::path& folder) {
  return absl::AlreadyExistsError(absl::StrCat(
      "a mesh is already running in ", folder.string(), "; stop it with `tessera stop --data ",
      ShellWord(folder.string()), "`, or choose another --data"));
}

// The mesh file outlives a crash, after which its pid or its port may have been given to another.
bool OrchestratorLivesIn(const std::filesystem::path& folder) {
  const absl::StatusOr<MeshFile> mesh = ReadMeshFile(folder);
  return mesh.ok() && !mesh->stopped && getpgid(static_cast<pid_t>(mesh->pid)) >= 0 &&
         Probe(mesh->grpc_address, std::chrono::seconds(1)) == ProbeResult::kOpen;
}

}  // namespace

absl::StatusOr<std::unique_ptr<FolderLock>> FolderLock::Take(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "up.lock";
  const auto failure = [&] {
    return absl::InternalError(
        absl::StrCat("cannot lock ", path.string(), ": ", std::strerror(errno)));
  };
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return failure();
  std::unique_ptr<FolderLock> lock(new FolderLock(descriptor));
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return lock;
  return errno == EWOULDBLOCK ? FolderInUse(folder) : failure();
}

FolderLock::~FolderLock() { close(descriptor_); }

absl::StatusOr<std::unique_ptr<FolderLock>> ClaimFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot make the data folder ", folder.string(), ": ", error.message()));
  }
  TESSERA_ASSIGN_OR_RETURN(std::unique_ptr<FolderLock> lock, FolderLock::Take(folder));
  if (OrchestratorLivesIn(folder)) return FolderInUse(folder);
  return lock;
}

}  // namespace tessera::cli
