#include "common/diagnostics/closing.h"

#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "common/diagnostics/snapshot.h"
#include "common/log.h"
#include "common/process/files.h"

namespace tessera::diagnostics {
namespace {

namespace fs = std::filesystem;

// Processes that are named after their pid would otherwise fill the folder.
constexpr std::size_t kMaxSnapshotFiles = 256;

std::string Indented(const v1::DiagnosticSnapshot& snapshot) {
  JsonWriter json;
  WriteSnapshot(snapshot, json);
  const std::string compact = json.Take();
  rapidjson::StringStream input(compact.c_str());
  rapidjson::StringBuffer output;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(output);
  writer.SetIndent(' ', 2);
  rapidjson::Reader().Parse(input, writer);
  return std::string(output.GetString()) + "\n";
}

// Other processes do the same at the same time, so any file may be gone already.
void RemoveOldest(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator entry(folder, ignored); entry != end(entry);
       entry.increment(ignored)) {
    if (entry->path().extension() != ".json") continue;
    files.emplace_back(entry->last_write_time(ignored), entry->path());
  }
  std::ranges::sort(files, std::greater());
  for (std::size_t index = kMaxSnapshotFiles; index < files.size(); ++index) {
    fs::remove(files[index].second, ignored);
  }
}

}  // namespace

void ReportClosedWorld(Recorder& recorder, Instant now, std::string_view name,
                       const fs::path& data_folder) {
  const v1::DiagnosticSnapshot snapshot = recorder.CloseWorld(now);
  log::Info("diagnostics health: " + HealthSummary(snapshot));

  std::error_code ignored;
  if (!fs::is_directory(data_folder, ignored)) return;
  const fs::path folder = data_folder / "diagnostics";
  WriteAtomically(folder / (std::string(name) + ".json"), Indented(snapshot), IfExists::kReplace)
      .IgnoreError();
  RemoveOldest(folder);
}

}  // namespace tessera::diagnostics
