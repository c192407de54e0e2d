// What a process leaves behind when its world closes.
#pragma once

#include <filesystem>
#include <string_view>

#include "common/diagnostics/recorder.h"

namespace tessera::diagnostics {

// Closes the recorder's world and logs its health summary. If `data_folder` exists, the snapshot
// replaces diagnostics/NAME.json there. A failure to write is ignored.
void ReportClosedWorld(Recorder& recorder, Instant now, std::string_view name,
                       const std::filesystem::path& data_folder);

}  // namespace tessera::diagnostics
