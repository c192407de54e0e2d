#include "cli/autoscale_note.h"

#include <unistd.h>

#include <csignal>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/process/files.h"

namespace tessera::cli {
namespace {

// It holds "PID MIN:MAX".
constexpr const char* kNoteFile = "autoscale";

}  // namespace

absl::Status NoteAutoscale(const std::filesystem::path& data_folder,
                           const std::optional<WorkerRange>& range) {
  if (!range) {
    std::error_code ignored;
    std::filesystem::remove(data_folder / kNoteFile, ignored);
    return absl::OkStatus();
  }
  return WriteAtomically(data_folder / kNoteFile,
                         absl::StrCat(getpid(), " ", range->least, ":", range->most),
                         IfExists::kReplace);
}

std::optional<WorkerRange> NotedAutoscale(const MeshLocation& mesh) {
  if (!mesh.local()) return std::nullopt;
  const std::string note = ReadSmallFile(mesh.data_folder / kNoteFile).value_or("");
  const std::pair<std::string, std::string> words = absl::StrSplit(note, ' ');
  pid_t writer = 0;
  if (!absl::SimpleAtoi(words.first, &writer) || kill(writer, 0) != 0) return std::nullopt;
  const absl::StatusOr<WorkerRange> range = ParseWorkerRange(words.second);
  return range.ok() ? std::optional(*range) : std::nullopt;
}

}  // namespace tessera::cli
