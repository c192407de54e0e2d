// Snapshots and health summaries as JSON.
#pragma once

#include <string>

#include "common/json.h"
#include "tessera/v1/diagnostics.pb.h"

namespace tessera::diagnostics {

// Unlike in protobuf's own JSON, every key is present and every integer is a number.
void WriteSnapshot(const v1::DiagnosticSnapshot& snapshot, JsonWriter& json);

// The snapshot without its events, on one line.
std::string HealthSummary(const v1::DiagnosticSnapshot& snapshot);

}  // namespace tessera::diagnostics
