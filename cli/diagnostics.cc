#include "cli/diagnostics.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/mesh_client.h"
#include "cli/table.h"
#include "common/diagnostics/snapshot.h"

namespace tessera::cli {
namespace {

// Of each process. The rest take --all, or a correlation id.
constexpr int kLatestEventsShown = 10;

struct DiagnosticsOptions {
  std::string correlation_id;
  std::string verbose;
  bool all = false;
};

std::string UnansweredText(const auto& names) {
  return names.empty() ? "" : absl::StrCat("No answer from ", absl::StrJoin(names, ", "), ".\n");
}

absl::Status SwitchVerbose(const Context& context, const DiagnosticsOptions& options) {
  if (options.verbose != "on" && options.verbose != "off") {
    return absl::InvalidArgumentError("--verbose is on or off");
  }
  if (options.all || !options.correlation_id.empty()) {
    return absl::InvalidArgumentError(
        "--verbose lists no events: ask for them in a second command");
  }
  v1::SetDiagnosticsRequest request;
  request.set_verbose(options.verbose == "on");
  TESSERA_ASSIGN_OR_RETURN(const auto response,
                           MeshClient(context.mesh).Call<v1::SetDiagnosticsResponse>(request));
  JsonWriter json;
  json.BeginObject().Key("verbose").Bool(request.verbose());
  json.Key("unanswered").Strings(response.unanswered());
  return context.console.Report(absl::StrCat("Verbose diagnostics are ", options.verbose, ".\n",
                                             UnansweredText(response.unanswered())),
                                json);
}

// Of the counters whose keys end so.
std::string CountOf(const v1::DiagnosticSnapshot& snapshot, std::string_view ending) {
  std::uint64_t total = 0;
  for (const auto& [key, count] : snapshot.counters()) total += key.ends_with(ending) ? count : 0;
  return absl::StrCat(total);
}

std::string HealthText(const v1::GetDiagnosticsResponse& response) {
  constexpr auto kRight = Table::Align::kRight;
  Table table({{"PROCESS"},
               {"ROLE"},
               {"EXECUTED", kRight},
               {"DEFERRED", kRight},
               {"REJECTED", kRight},
               {"CANCELLED", kRight},
               {"PENDING", kRight},
               {"MEAN MS", kRight},
               {"MAX MS", kRight}});
  for (const v1::ProcessDiagnostics& process : response.processes()) {
    if (!process.has_snapshot()) continue;
    const v1::DiagnosticSnapshot& snapshot = process.snapshot();
    table.AddRow({process.name(), process.role(), CountOf(snapshot, "|executed"),
                  CountOf(snapshot, "|deferred"), CountOf(snapshot, "|rejected"),
                  CountOf(snapshot, "|cancelled"), absl::StrCat(snapshot.active_pending()),
                  absl::StrCat(snapshot.average_end_to_end_ms()),
                  absl::StrCat(snapshot.max_end_to_end_ms())});
  }
  return table.Text();
}

std::vector<std::string> EventRow(const std::string& process, const v1::DiagnosticEvent& event) {
  std::vector<std::string> notes;
  if (event.elapsed_ms() > 0) notes.push_back(absl::StrCat("after ", event.elapsed_ms(), " ms"));
  if (event.retry_count() > 0) notes.push_back(absl::StrCat("retry ", event.retry_count()));
  if (event.suppressed_count() > 0) {
    notes.push_back(absl::StrCat(event.suppressed_count(), " more like it"));
  }
  return {process,
          absl::StrFormat("%.3f", static_cast<double>(event.monotonic_ms()) / 1000),
          event.correlation_id(),
          event.channel(),
          event.entity(),
          event.stage(),
          event.outcome(),
          event.reason_code(),
          absl::StrJoin(notes, ", ")};
}

std::string EventsText(const v1::GetDiagnosticsResponse& response, bool all) {
  Table table({{"PROCESS"},
               {"AT S", Table::Align::kRight},
               {"CORRELATION"},
               {"CHANNEL"},
               {"ENTITY"},
               {"STAGE"},
               {"OUTCOME"},
               {"REASON"},
               {"NOTES"}});
  bool is_empty = true;
  int left_out = 0;
  for (const v1::ProcessDiagnostics& process : response.processes()) {
    const auto& events = process.snapshot().events();
    const int first = all ? 0 : std::max(events.size() - kLatestEventsShown, 0);
    for (int index = first; index < events.size(); ++index) {
      table.AddRow(EventRow(process.name(), events[index]));
    }
    is_empty &= events.empty();
    left_out += first;
  }
  if (is_empty) return "No events.\n";
  if (left_out == 0) return table.Text();
  return absl::StrCat(table.Text(), "And ", left_out, " earlier, which --all lists.\n");
}

void WriteProcess(const v1::ProcessDiagnostics& process, JsonWriter& json) {
  json.BeginObject().Key("name").String(process.name()).Key("role").String(process.role());
  diagnostics::WriteSnapshot(process.snapshot(), json.Key("snapshot"));
  json.EndObject();
}

absl::Status PrintDiagnostics(const Context& context, const DiagnosticsOptions& options) {
  v1::GetDiagnosticsRequest request;
  request.set_correlation_id(options.correlation_id);
  TESSERA_ASSIGN_OR_RETURN(const auto response,
                           MeshClient(context.mesh).Call<v1::GetDiagnosticsResponse>(request));
  std::vector<std::string> unanswered;
  JsonWriter json;
  json.BeginObject().Key("verbose").Bool(response.verbose()).Key("processes").BeginArray();
  for (const v1::ProcessDiagnostics& process : response.processes()) {
    process.has_snapshot() ? WriteProcess(process, json) : unanswered.push_back(process.name());
  }
  json.EndArray().Key("unanswered").Strings(unanswered);

  const bool is_filtered = !options.correlation_id.empty();
  std::string text = is_filtered ? "" : HealthText(response) + "\n";
  text += EventsText(response, options.all || is_filtered) + UnansweredText(unanswered);
  text += response.verbose() ? "Verbose is on.\n"
                             : "Only warnings are kept. For every event, use --verbose on.\n";
  return context.console.Report(text, json);
}

}  // namespace

void AddDiagnosticsCommand(Subcommand& root) {
  Subcommand& command =
      root.Add("diagnostics", "Show what became of commands, handovers, moves and saves");
  auto& options = command.Keep<DiagnosticsOptions>();
  command.Positional("CORRELATION", Text(options.correlation_id), "List only this id's events")
      .Optional();
  command.Flag("--all", options.all, "List every event that is kept, not only the latest");
  command.Option("--verbose on|off", Text(options.verbose),
                 "Whether every process keeps all events, or only warnings");
  command.TakesMesh();
  command.Example("tessera diagnostics", "See each process's counts and latest warnings");
  command.Example("tessera diagnostics --verbose on", "Keep every event, until it is turned off");
  command.Example("tessera diagnostics 412093377-2-17", "Follow one command through the mesh");
  command.Runs([&options](const Context& context) {
    return options.verbose.empty() ? PrintDiagnostics(context, options)
                                   : SwitchVerbose(context, options);
  });
}

}  // namespace tessera::cli
