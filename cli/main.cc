// The `tessera` command line.

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/audit.h"
#include "cli/containers.h"
#include "cli/control.h"
#include "cli/plan.h"
#include "cli/record.h"
#include "cli/scaler.h"
#include "cli/steering.h"
#include "cli/store.h"
#include "cli/up.h"
#include "cli/world.h"
#include "common/process/exit_code.h"
#include "common/suggest.h"
#include "orchestrator/store/sql/store_record.h"

namespace tessera::cli {
namespace {

constexpr int kMostTraceSteps = 10'000'000;
constexpr double kSecondsPerDay = 24 * 60 * 60;

// CLI11's own range check lets NaN through.
std::string CheckSeconds(const std::string& text) {
  double seconds = 0;
  if (absl::SimpleAtod(text, &seconds) && seconds > 0 && seconds <= kSecondsPerDay) return "";
  return absl::StrCat("expected seconds above 0 and up to ", kSecondsPerDay, ", not ", text);
}

// And its own parser would read -1 as the highest cursor, and 010 as 8.
std::uint64_t ParseCursor(const std::string& text) {
  std::uint64_t cursor = 0;
  if (absl::SimpleAtoi(text, &cursor)) return cursor;
  throw CLI::ValidationError("--after", "expected a cursor from `tessera events --cursors`");
}

int RefuseUsage(const std::string& mistake) {
  std::cerr << "tessera: " << mistake << "\nRun with --help for the usage.\n";
  return kExitBadUsage;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tessera " TESSERA_VERSION);
    app_.require_subcommand(0, 1);
    AddUp();
    AddLifeCycleCommands();
    AddPlacementCommands();
    AddSteeringCommands();
    AddContainerCommands();
    AddEvents();
    AddSaveCommands();
    AddPlanCommands();
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ExtrasError&) {
      return RefuseUsage(DescribeExtras());
    } catch (const CLI::ParseError& error) {
      return RefuseUsage(error.what());
    }
    if (!chosen_) {
      std::cerr << app_.help();
      return kExitBadUsage;
    }
    const absl::Status status = chosen_();
    if (status.ok()) return kExitDone;
    std::cerr << "tessera: " << status.message() << "\n";
    return absl::IsInvalidArgument(status) ? kExitBadUsage : kExitFailed;
  }

 private:
  using Action = std::function<absl::Status()>;

  void AddUp() {
    CLI::App& up = Add(app_, "up", "Run a supervised mesh on this machine", [this] {
      up_.data_folder = mesh_.data_folder;
      up_.store_url = store_url_;
      up_.world = world_;
      return Up(up_, console_);
    });
    up.add_option("world", world_.file, "World file; Caravans' by default")->type_name("FILE");
    up.add_option("--workers", up_.workers, "How many workers to start; 3 by default")
        ->check(CLI::Range(1, kMostLocalWorkers));
    up.add_option("--autoscale", up_.autoscale, "Then follow the planner's count, within this")
        ->type_name("MIN:MAX");
    up.add_option("--worker", up_.worker_program, "Your game's worker; Caravans by default")
        ->type_name("PROGRAM");
    up.add_option("--http", up_.http_address, "Where the orchestrator serves HTTP")
        ->type_name("HOST:PORT")
        ->capture_default_str();
    up.add_flag("--debug", up_.debug, "Never time a worker out, so it can sit at a breakpoint");
    AddOverrides(up);
    AddDataFolder(up);
    AddStore(up);
  }

  void AddLifeCycleCommands() {
    CLI::App& stop = AddForMesh(app_, "stop", "Save the world and stop its mesh",
                                [this] { return Stop(mesh_, timeout(), console_); });
    AddTimeout(stop);

    CLI::App& status = AddForMesh(app_, "status", "Show the world, its workers, moves and holds",
                                  [this] { return ShowStatus(mesh_, list_all_, console_); });
    status.add_flag("--leases", list_all_, "Also list each container's lease");

    CLI::App& audit = AddForMesh(app_, "audit", "Look for doubled or missing entities",
                                 [this] { return Audit(mesh_, list_all_, timeout(), console_); });
    audit.add_flag("--ids", list_all_, "Also list the live entities' ids");
    AddTimeout(audit);

    CLI::App& check = Add(app_, "check", "Check a world file without running it",
                          [this] { return CheckWorld(world_, console_); });
    check.add_option("world", world_.file, "World file")->type_name("FILE")->required();
    AddOverrides(check);
  }

  void AddPlacementCommands() {
    CLI::App& hold = AddForMesh(app_, "hold", "Keep a container on its worker", [this] {
      return Hold(mesh_, container_, hold_seconds_, console_);
    });
    AddContainerArgument(hold);
    AddSeconds(hold, "--seconds", hold_seconds_, "For how long");

    CLI::App& release = AddForMesh(app_, "release", "End an operator's hold, or a quarantine",
                                   [this] { return Release(mesh_, container_, console_); });
    AddContainerArgument(release);

    CLI::App& move = AddForMesh(app_, "move", "Move a container to a worker", [this] {
      return Move(mesh_, container_, worker_, timeout(), console_);
    });
    AddContainerArgument(move);
    AddWorker(move);
    AddTimeout(move);

    CLI::App& drain = AddForMesh(app_, "drain", "Empty a worker and let it exit",
                                 [this] { return Drain(mesh_, worker_, timeout(), console_); });
    AddWorker(drain);
    AddTimeout(drain);
  }

  void AddSteeringCommands() {
    AddForMesh(app_, "rebalance", "Run a balancing pass now", [this] {
      return Rebalance(mesh_, dry_run_, console_);
    }).add_flag("--dry-run", dry_run_, "Only list the moves that it would make");

    CLI::App& explain = AddForMesh(app_, "explain", "Say why a container is where it is",
                                   [this] { return Explain(mesh_, container_, console_); });
    AddContainerArgument(explain);

    CLI::App& pin =
        AddForMesh(app_, "pin", "Move a container to a worker, and keep it there",
                   [this] { return Pin(mesh_, container_, worker_, timeout(), console_); });
    AddContainerArgument(pin);
    AddWorker(pin);
    AddTimeout(pin);

    CLI::App& unpin = AddForMesh(app_, "unpin", "End a pin",
                                 [this] { return Unpin(mesh_, container_, console_); });
    AddContainerArgument(unpin);

    CLI::App& policy = AddForMesh(app_, "policy", "Show or switch the planner's policy",
                                  [this] { return Policy(mesh_, choice_, console_); });
    policy.add_option("name", choice_, "cost, pack, curve or static");

    CLI::App& scale = AddForMesh(app_, "scale", "Show or set the desired worker count",
                                 [this] { return Scale(mesh_, choice_, console_); });
    scale.add_option("count", choice_, "A number, or auto for the planner's")->type_name("N|auto");
  }

  void AddContainerCommands() {
    CLI::App& container =
        *app_.add_subcommand("container", "Add, remove or list runtime containers");
    container.require_subcommand(1);
    CLI::App& add = AddForMesh(container, "add", "Make a container, or reshape one", [this] {
      return AddContainer(mesh_, container_, shape_, console_);
    });
    add.add_option("name", container_, "What to call it")->required();
    for (CLI::Option* option : {add.add_option("--center", shape_.center, "Its centre"),
                                add.add_option("--size", shape_.size, "Its full extent")}) {
      option->type_name("X,Y,Z")->delimiter(',')->required();
    }
    add.add_option("--yaw", shape_.yaw_degrees, "Its rotation about y")->type_name("DEGREES");

    CLI::App& remove = AddForMesh(container, "remove", "Remove one, and keep its entities",
                                  [this] { return RemoveContainer(mesh_, container_, console_); });
    remove.add_option("name", container_, "As in `tessera container list`")->required();

    AddForMesh(container, "list", "List them", [this] { return ListContainers(mesh_, console_); });
  }

  void AddEvents() {
    CLI::App& events = AddForMesh(app_, "events", "Print the world's events, one a line",
                                  [this] { return PrintEvents(mesh_, store_url_, events_); });
    events.add_flag("--follow", events_.follow, "Keep printing until the world stops");
    events
        .add_option_function<std::string>(
            "--after", [this](const std::string& text) { events_.after = ParseCursor(text); },
            "Begin after this event")
        ->type_name("CURSOR");
    events.add_flag("--cursors", events_.with_cursors, "Wrap each envelope with its cursor");
    AddStore(events);
  }

  void AddSaveCommands() {
    CLI::App& save = *app_.add_subcommand("save", "Export, back up or restore the saved world");
    save.require_subcommand(1);
    AddStore(AddForMesh(save, "export", "Print each saved entity as a line of JSON",
                        [this] { return ExportSave(mesh_, store_url_); }));

    CLI::App& backup = Add(save, "backup", "Copy the store to a new file, even while it runs",
                           [this] { return Backup(mesh_, store_url_, backup_, console_); });
    CLI::App& restore = Add(save, "restore", "Fill an empty store from a backup",
                            [this] { return Restore(mesh_, store_url_, backup_, console_); });
    for (CLI::App* command : {&backup, &restore}) {
      command->add_option("file", backup_, "The backup")->type_name("FILE")->required();
      AddDataFolder(*command);
      AddStore(*command);
    }
  }

  void AddPlanCommands() {
    CLI::App& plan = *app_.add_subcommand("plan", "Record a trace, or try the planner on one");
    plan.require_subcommand(1);
    CLI::App& record = AddForMesh(plan, "record", "Write a running mesh's trace, a step a second",
                                  [this] { return RecordTrace(mesh_, record_, console_); });
    record.add_option("trace", record_.trace, "A new file; standard output by default")
        ->type_name("FILE");
    record.add_option("--seconds", record_.seconds, "Stop after this long")
        ->type_name("SECONDS")
        ->check(CheckSeconds);
    record.add_option("--steps", record_.steps, "Stop after this many")
        ->check(CLI::Range(kFewestTraceSteps, kMostTraceSteps));

    CLI::App& replay = Add(plan, "replay", "Print the plan for a trace, one step a line", [this] {
      replay_.overrides = world_.overrides;
      return ReplayTrace(replay_);
    });
    replay.add_option("trace", replay_.trace, "Plain or gzipped; - for standard input")
        ->type_name("FILE")
        ->required();
    replay.add_option("--policy", replay_.policy, "cost (the default), pack, curve or static")
        ->type_name("NAME");
    replay.add_option("--capacity", replay_.capacity, "The load that fills a worker, for pack")
        ->type_name("LOAD");
    AddOverrides(replay);
  }

  CLI::App& Add(CLI::App& parent, const char* name, const char* summary, Action action) {
    CLI::App& command = *parent.add_subcommand(name, summary);
    command.callback([this, action = std::move(action)] { chosen_ = action; });
    command.add_flag("--json", console_.json, "Print JSON, for scripts");
    return command;
  }

  CLI::App& AddForMesh(CLI::App& parent, const char* name, const char* summary, Action action) {
    CLI::App& command = Add(parent, name, summary, std::move(action));
    AddDataFolder(command);
    command
        .add_option("--orchestrator", mesh_.orchestrators,
                    "A mesh elsewhere, whose token is in TESSERA_TOKEN")
        ->type_name("HOST:PORT,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    return command;
  }

  void AddDataFolder(CLI::App& command) {
    command.add_option("--data", mesh_.data_folder, "The mesh's data folder")
        ->type_name("DIR")
        ->default_str(kDefaultDataFolder);
  }

  void AddStore(CLI::App& command) {
    command.add_option("--store", store_url_, "The store; world.db in the data folder by default")
        ->type_name("URL")
        ->envname(store::kStoreVariable);
  }

  void AddOverrides(CLI::App& command) {
    command.add_option("--set", world_.overrides, "Override a key of the world file")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  void AddContainerArgument(CLI::App& command) {
    command.add_option("container", container_, "As in `tessera status --leases`")->required();
  }

  void AddWorker(CLI::App& command) {
    command.add_option("worker", worker_, "As in `tessera status`")->required();
  }

  void AddTimeout(CLI::App& command) {
    AddSeconds(command, "--timeout", timeout_seconds_, "How long to wait for the outcome");
  }

  static void AddSeconds(CLI::App& command, const char* name, double& value, const char* summary) {
    command.add_option(name, value, summary)
        ->type_name("SECONDS")
        ->check(CheckSeconds)
        ->capture_default_str();
  }

  // CLI11's own message lists them backwards.
  std::string DescribeExtras() const {
    const std::vector<std::string> extras = app_.remaining(/*recurse=*/true);
    if (extras.empty() || extras.front().starts_with('-') || !app_.get_subcommands().empty()) {
      return "did not expect: " + absl::StrJoin(extras, " ");
    }
    return absl::StrCat("there is no command \"", extras.front(), "\"",
                        NearestCommand(extras.front()));
  }

  // The names are so short that any word is near one, so the first letter has to match too.
  std::string NearestCommand(const std::string& typed) const {
    std::vector<std::string> names;
    for (const CLI::App* command : app_.get_subcommands({})) {
      if (typed.starts_with(command->get_name().front())) names.push_back(command->get_name());
    }
    return DidYouMean(typed, names);
  }

  Duration timeout() const { return FromSeconds(timeout_seconds_); }

  CLI::App app_{"Runs and operates a Tessera mesh.", "tessera"};
  Action chosen_;

  // One command runs, so commands share the arguments that they have in common.
  Console console_;
  MeshLocation mesh_;
  WorldChoice world_;
  UpOptions up_;
  EventsOptions events_;
  ContainerShape shape_;
  ReplayOptions replay_;
  RecordOptions record_;
  std::optional<std::string> choice_;
  std::string store_url_;
  std::string container_;
  std::string worker_;
  std::filesystem::path backup_;
  double hold_seconds_ = 120;
  double timeout_seconds_ = 180;
  bool list_all_ = false;
  bool dry_run_ = false;
};

}  // namespace
}  // namespace tessera::cli

int main(int argc, char** argv) { return tessera::cli::CommandLine().Run(argc, argv); }
