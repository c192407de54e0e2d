#include "cli/status.h"

#include <unistd.h>

#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/autoscale_note.h"
#include "cli/failure.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "cli/state_json.h"
#include "cli/state_text.h"
#include "common/process/clock.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

// A watcher should soon hear that the orchestrator is frozen.
constexpr Duration kWatchTimeout = std::chrono::seconds(5);

struct StatusOptions {
  bool with_leases = false;
  bool watch = false;
  std::optional<double> interval_seconds;
};

absl::StatusOr<std::string> Describe(MeshClient& mesh, const StatusOptions& options,
                                     const Context& context) {
  v1::GetStateRequest request;
  request.set_without_leases(!options.with_leases && !context.console.json);
  const Duration timeout = options.watch ? kWatchTimeout : MeshClient::kCallTimeout;
  TESSERA_ASSIGN_OR_RETURN(const auto state, mesh.Call<v1::GetStateResponse>(request, timeout));
  const std::optional<WorkerRange> autoscale = NotedAutoscale(context.mesh);
  if (context.console.json) return StateJson(state, autoscale);
  return StateText(state, autoscale, {options.with_leases, Console::Width()});
}

// Shows one state after another: in place on a terminal, and elsewhere each below the last.
class Watcher {
 public:
  explicit Watcher(Console console)
      : console_(console), redraws_(!console.json && TerminalAt(STDOUT_FILENO)) {}

  absl::Status Show(const std::string& state) {
    told_of_absence_ = false;
    if (console_.json) return Console::Print(state);
    last_time_ = TimeText(ToUnixMs(WallNow()));
    last_state_ = state;
    if (redraws_) return Console::Redraw(absl::StrCat(last_time_, ", until Ctrl-C\n", state));
    return Console::Print(absl::StrCat("--- ", last_time_, "\n", state, "\n"));
  }

  absl::Status ShowAbsence(const absl::Status& cause) {
    if (redraws_) {
      const std::string notice =
          Wrapped("", "Waiting to reconnect: " + MessageOf(cause), Console::Width());
      if (last_state_.empty()) return Console::Redraw(notice);
      return Console::Redraw(
          absl::StrCat(notice, "\nSTALE, as of ", last_time_, "\n", last_state_));
    }
    if (!std::exchange(told_of_absence_, true)) {
      PrintFailure({cause.code(), "waiting to reconnect: " + MessageOf(cause)}, console_);
    }
    return absl::OkStatus();
  }

 private:
  const Console console_;
  const bool redraws_;
  std::string last_state_;
  std::string last_time_;
  bool told_of_absence_ = false;
};

// Ends only at a signal, or at an error that waiting would not mend.
absl::Status Watch(const StatusOptions& options, const Context& context) {
  MeshClient mesh(context.mesh, /*patience=*/Duration::zero());
  Watcher watcher(context.console);
  while (true) {
    const Instant next = Now() + FromSeconds(options.interval_seconds.value_or(1));
    const absl::StatusOr<std::string> state = Describe(mesh, options, context);
    if (absl::IsUnavailable(state.status()) || absl::IsDeadlineExceeded(state.status())) {
      TESSERA_RETURN_IF_ERROR(watcher.ShowAbsence(state.status()));
    } else {
      TESSERA_RETURN_IF_ERROR(state.ok() ? watcher.Show(*state) : state.status());
    }
    std::this_thread::sleep_until(next);
  }
}

absl::Status ShowStatus(const StatusOptions& options, const Context& context) {
  if (options.watch) return Watch(options, context);
  if (options.interval_seconds) return absl::InvalidArgumentError("--interval needs --watch");
  MeshClient mesh(context.mesh);
  TESSERA_ASSIGN_OR_RETURN(const std::string state, Describe(mesh, options, context));
  return Console::Print(state);
}

}  // namespace

void AddStatusCommand(Subcommand& root) {
  Subcommand& command = root.Add("status", "Show the world, its workers, gateways and moves");
  auto& options = command.Keep<StatusOptions>();
  command.Flag("--leases", options.with_leases, "Also list each container's lease");
  command.Flag("--watch", options.watch, "Keep showing it, until Ctrl-C").Short("-w");
  command.Option("--interval SECONDS", Number(options.interval_seconds, 0.1, 3600),
                 "How often to refresh a watch; 1 by default");
  command.TakesMesh().Example("tessera status", "See how the mesh is doing");
  command.Example("tessera status --watch", "Follow it, through restarts too");
  command.Example("tessera status --json | jq '.workers[].tickMs'",
                  "Pick figures out for a script");
  command.Runs([&options](const Context& context) { return ShowStatus(options, context); });
}

}  // namespace tessera::cli
