#include "orchestrator/store/sql/store_record.h"

#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "common/process/files.h"
#include "common/process/mesh_file.h"
#include "common/process/shell_word.h"
#include "orchestrator/store/sql/open.h"

namespace tessera::store {
namespace {

std::filesystem::path RecordPath(const std::filesystem::path& data_folder) {
  return data_folder / "last-store";
}

}  // namespace

absl::Status RecordStore(const std::filesystem::path& data_folder, const std::string& store_url) {
  std::error_code error;
  // Its own store goes unrecorded, so that the folder can be moved or copied.
  if (std::filesystem::equivalent(store_url, StorePath(data_folder), error)) {
    std::filesystem::remove(RecordPath(data_folder), error);
    return absl::ErrnoToStatus(error.value(), "cannot remove " + RecordPath(data_folder).string());
  }
  // The next command may run in another working folder.
  const std::filesystem::path file = std::filesystem::canonical(store_url, error);
  const std::string name = error ? DescribeUrl(store_url) : file.string();
  return WriteAtomically(RecordPath(data_folder), name + "\n", IfExists::kReplace);
}

absl::StatusOr<std::string> ChooseStore(const std::filesystem::path& data_folder,
                                        const std::string& store_url) {
  if (!store_url.empty()) return store_url;
  std::string own = StorePath(data_folder).string();
  const absl::StatusOr<std::string> record = ReadSmallFile(RecordPath(data_folder));
  if (absl::IsNotFound(record.status())) return own;
  if (!record.ok()) return record.status();
  return absl::FailedPreconditionError(absl::StrFormat(
      "the mesh in %s last used the store %s; name it with %s or --store, or pass `--store %s` to "
      "use the folder's own",
      data_folder.string(), absl::StripTrailingAsciiWhitespace(*record), kStoreVariable,
      ShellWord(own)));
}

}  // namespace tessera::store
