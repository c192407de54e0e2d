#include "orchestrator/api/admin_streams.h"

#include <thread>
#include <utility>

#include "orchestrator/leases/operator_checks.h"
#include "orchestrator/store/export.h"
#include "orchestrator/store/sql/open.h"

namespace tessera::orchestrator {
namespace {

constexpr auto kTracePollPeriod = std::chrono::milliseconds(50);

absl::Status WriteLine(std::string line, const Call& call) {
  v1::RecordTraceResponse response;
  response.set_line(std::move(line));
  return call.write(response);
}

absl::StatusOr<std::shared_ptr<Recording>> StartRecording(Core& core, Instant /*now*/) {
  TESSERA_RETURN_IF_ERROR(CheckRunning(core));
  return core.scheduler().StartRecording();
}

}  // namespace

// Steps become text here, off the core's thread.
absl::Status StreamTrace(Leader& leader, const Call& call) {
  TESSERA_ASSIGN_OR_RETURN(const auto recording,
                           leader.Ask<std::shared_ptr<Recording>>(StartRecording));
  TESSERA_RETURN_IF_ERROR(WriteLine(planner::ToLine(recording->header()), call));
  bool running = true;
  bool overflowed = false;
  while (running && !overflowed && !call.is_cancelled()) {
    std::this_thread::sleep_for(kTracePollPeriod);
    std::vector<planner::TraceStep> steps;
    TESSERA_RETURN_IF_ERROR(leader.WithCore([&](const Core& core, Instant) {
      steps = recording->TakeSteps();
      overflowed = recording->overflowed();
      running = CheckRunning(core).ok();
    }));
    for (const planner::TraceStep& step : steps) {
      TESSERA_RETURN_IF_ERROR(WriteLine(planner::ToLine(step), call));
    }
  }
  if (overflowed) return absl::AbortedError("the trace was not read as fast as it was recorded");
  return running ? absl::CancelledError() : absl::OkStatus();
}

absl::Status StreamSave(const std::string& store_url, const Call& call) {
  TESSERA_ASSIGN_OR_RETURN(const auto database, store::OpenReader(store_url));
  return store::ExportSave(*database, [&](std::string lines) {
    v1::ExportSaveResponse response;
    response.set_lines(std::move(lines));
    return call.write(response);
  });
}

}  // namespace tessera::orchestrator
