#include "cli/plan.h"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/line_reader.h"
#include "cli/render.h"
#include "cli/world.h"
#include "common/process/clock.h"
#include "common/status.h"
#include "orchestrator/planner/replay.h"

namespace tessera::cli {
namespace {

constexpr Duration kProgressPeriod = std::chrono::seconds(1);

absl::StatusOr<v1::WorldConfig> ConfigOf(const ReplayOptions& options) {
  TESSERA_ASSIGN_OR_RETURN(v1::WorldConfig config, LoadWorld({.overrides = options.overrides}));
  if (options.capacity && (!std::isfinite(*options.capacity) || *options.capacity <= 0)) {
    return absl::InvalidArgumentError("--capacity: expected a number above 0");
  }
  if (!options.policy.empty()) config.mutable_planner()->set_policy(options.policy);
  TESSERA_RETURN_IF_ERROR(planner::MakePolicy(config.planner().policy()).status());
  return config;
}

absl::StatusOr<planner::TraceHeader> ReadHeader(LineReader& reader) {
  TESSERA_ASSIGN_OR_RETURN(const std::optional<std::string> line, reader.Next());
  if (!line) return reader.Locate(absl::InvalidArgumentError("the trace is empty"));
  absl::StatusOr<planner::TraceHeader> header = planner::ParseTraceHeader(*line);
  if (!header.ok()) return reader.Locate(header.status());
  return header;
}

void PrintScore(std::size_t steps, const planner::Score& score, const std::string& ending) {
  absl::FPrintF(stderr, "%s: peak %.4f, cut %.4f, moved %.5f%s\n", Counted(steps, "step"),
                score.peak(), score.cut(), score.moved(), ending);
}

}  // namespace

absl::Status ReplayTrace(const ReplayOptions& options) {
  TESSERA_ASSIGN_OR_RETURN(const v1::WorldConfig config, ConfigOf(options));
  TESSERA_ASSIGN_OR_RETURN(LineReader reader, LineReader::Open(options.trace));
  TESSERA_ASSIGN_OR_RETURN(const planner::TraceHeader header, ReadHeader(reader));
  const absl::StatusOr<std::unique_ptr<planner::Replay>> replay =
      planner::Replay::Create(header, config, options.capacity);
  if (!replay.ok()) return reader.Locate(replay.status());
  absl::FPrintF(stderr, "Replaying %s and %s with the %s policy\n",
                Counted(header.containers.size(), "container"),
                Counted(header.links.size(), "link"), config.planner().policy());

  planner::Score score(header);
  const Instant start = Now();
  Instant next_progress = start + kProgressPeriod;
  std::size_t steps = 0;
  while (true) {
    TESSERA_ASSIGN_OR_RETURN(const std::optional<std::string> line, reader.Next());
    if (!line) break;
    const absl::StatusOr<planner::TraceStep> step = planner::ParseTraceStep(*line, header);
    if (!step.ok()) return reader.Locate(step.status());
    std::vector<planner::Slot> owners = (*replay)->Step(*step);
    TESSERA_RETURN_IF_ERROR(Console::Print("[" + absl::StrJoin(owners, ",") + "]\n"));
    score.Add(*step, std::move(owners));
    ++steps;
    if (Now() < next_progress) continue;
    PrintScore(steps, score, " so far");
    next_progress = Now() + kProgressPeriod;
  }
  if (steps == 0) return reader.Locate(absl::InvalidArgumentError("the trace has no steps"));
  PrintScore(steps, score, absl::StrFormat(", in %.1f s", ToSeconds(Now() - start)));
  return absl::OkStatus();
}

}  // namespace tessera::cli
