#include "cli/plan.h"

#include <chrono>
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

struct ReplayOptions {
  // A file, plain or gzipped, or "-" for standard input.
  std::string trace;
  // Empty for the default.
  std::string policy;
  // The load that fills one worker.
  std::optional<double> capacity;
  // Each KEY=VALUE, as for a world file.
  std::vector<std::string> overrides;
};

absl::StatusOr<v1::WorldConfig> ConfigOf(const ReplayOptions& options) {
  for (const std::string& setting : options.overrides) {
    if (setting.starts_with("planner.") || setting.starts_with("cost.base=")) continue;
    return absl::InvalidArgumentError(
        "--set " + setting +
        ": a trace brings its own world and load, so a replay takes only "
        "planner.KEY=VALUE and cost.base=VALUE");
  }
  TESSERA_ASSIGN_OR_RETURN(v1::WorldConfig config, LoadWorld({.overrides = options.overrides}));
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

// A trace that is malformed is INVALID_ARGUMENT, after the plan for the steps before the fault.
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

}  // namespace

void AddReplayCommand(Subcommand& plan) {
  Subcommand& command = plan.Add("replay", "Print the plan for a trace, one step a line");
  auto& options = command.Keep<ReplayOptions>();
  command.Positional("TRACE", Text(options.trace), "A file, plain or gzipped; - for standard input")
      .Offers(Offer::kFiles);
  command.Option("--policy NAME", Text(options.policy), "cost (the default), pack, curve or static")
      .Offers({"cost", "pack", "curve", "static"});
  command.Option("--capacity LOAD",
                 NumberThat([](double load) { return load > 0; }, "a number above 0",
                            [&options](double load) { options.capacity = load; }),
                 "The load that fills a worker, for pack");
  command.Option("--set KEY=VALUE", Each(options.overrides),
                 "Set a key of the world file's [planner] table; may be repeated");
  command.Example("tessera plan replay evening.jsonl --policy curve > plan.jsonl",
                  "See how another policy would have done");
  command.Runs([&options](const Context&) { return ReplayTrace(options); });
}

}  // namespace tessera::cli
