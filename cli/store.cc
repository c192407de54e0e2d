#include "cli/store.h"

#include <atomic>
#include <limits>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/failure.h"
#include "cli/folder_lock.h"
#include "cli/progress.h"
#include "common/process/clock.h"
#include "common/process/signals.h"
#include "common/status.h"
#include "orchestrator/store/events/event_log.h"
#include "orchestrator/store/export.h"
#include "orchestrator/store/records.h"
#include "orchestrator/store/sql/copy.h"
#include "orchestrator/store/sql/open.h"
#include "orchestrator/store/sql/store_record.h"

namespace tessera::cli {
namespace {

constexpr std::uint32_t kEventsPerPage = 1000;
constexpr Duration kReconnectPause = std::chrono::milliseconds(250);

struct EventsOptions {
  std::optional<std::uint64_t> after;
  bool follow = false;
  bool with_cursors = false;
};

absl::StatusOr<v1::WorldRecord> ReadWorld(const MeshLocation& location,
                                          const std::string& store_url) {
  TESSERA_ASSIGN_OR_RETURN(const auto database, OpenStore(location, store_url));
  v1::WorldRecord world;
  TESSERA_RETURN_IF_ERROR(database->Read([&]() -> absl::Status {
    TESSERA_ASSIGN_OR_RETURN(const v1::LedgerChange ledger, store::ReadLedger(*database));
    world = ledger.world();
    return absl::OkStatus();
  }));
  return world;
}

// Where an orchestrator leads, opening the store would wait for ever as its standby.
absl::StatusOr<std::unique_ptr<store::Database>> OpenIdleStore(const std::string& url) {
  const Instant give_up = Now() + MeshClient::kDefaultPatience;
  auto database = store::OpenWriter(url, {.cancelled = [give_up] { return Now() >= give_up; }});
  if (!absl::IsCancelled(database.status())) return database;
  return absl::AlreadyExistsError("the store is in use or out of reach; stop its mesh first");
}

absl::Status PrintEvent(std::uint64_t cursor, const std::string& envelope, bool with_cursor) {
  if (!with_cursor) return Console::Print(envelope + "\n");
  JsonWriter json;
  json.BeginObject().Key("cursor").Integer(cursor).Key("envelope").Verbatim(envelope);
  return Console::Print(json.EndObject().EndLine().Take());
}

absl::Status PrintStoredEvents(store::Database& database, EventsOptions& options) {
  while (true) {
    TESSERA_ASSIGN_OR_RETURN(const std::vector<store::Event> page,
                             store::ReadEvents(database, options.after, kEventsPerPage));
    if (page.empty()) return absl::OkStatus();
    for (const store::Event& event : page) {
      TESSERA_RETURN_IF_ERROR(PrintEvent(event.cursor, event.envelope, options.with_cursors));
    }
    options.after = page.back().cursor;
  }
}

absl::Status PrintEvents(const MeshLocation& location, const std::string& store_url,
                         EventsOptions options, Console console) {
  MeshClient mesh = ClientFor(location, store_url);
  const auto print = [&](const v1::ReadEventsResponse& event) {
    return PrintEvent(event.cursor(), event.envelope(), options.with_cursors);
  };
  bool told_of_waiting = false;
  while (true) {
    absl::Status status = mesh.ReadEvents(options.after, options.follow, print);
    if (!absl::IsUnavailable(status)) return status;

    // Asked before the store is read, or the last event could come between the two.
    const bool finished = !options.follow || mesh.WorldStopped();
    if (finished && !KnowsStore(location, store_url)) return status;
    if (finished) {
      TESSERA_ASSIGN_OR_RETURN(const auto database, OpenStore(location, store_url));
      return PrintStoredEvents(*database, options);
    }
    if (!std::exchange(told_of_waiting, true)) {
      PrintFailure({status.code(), "waiting to reconnect: " + MessageOf(status)}, console);
    }
    std::this_thread::sleep_for(kReconnectPause);
  }
}

absl::Status ExportSave(const MeshLocation& location, const std::string& store_url) {
  absl::Status status = ClientFor(location, store_url).ExportSave(Console::Print);
  if (!absl::IsUnavailable(status) || !KnowsStore(location, store_url)) return status;
  TESSERA_ASSIGN_OR_RETURN(const auto database, OpenStore(location, store_url));
  return store::ExportSave(*database, Console::Print);
}

// Shows a copy's progress, and lets Ctrl-C end it in good order, so that no part of it is left.
absl::Status CopyVisibly(const std::string& activity,
                         absl::FunctionRef<absl::Status(const store::CopyObserver&)> copy) {
  Progress progress;
  std::atomic<bool> interrupted = false;
  const SignalWatcher watcher([&](int) { interrupted = true; }, Hangups::kWatch);
  return copy([&](std::uint64_t copied, std::uint64_t total) {
    progress.Show(activity, copied, total, "rows");
    return interrupted ? absl::CancelledError("interrupted, so nothing was copied")
                       : absl::OkStatus();
  });
}

absl::Status Backup(const MeshLocation& location, const std::string& store_url,
                    const std::filesystem::path& file, Console console) {
  TESSERA_ASSIGN_OR_RETURN(const std::string url,
                           store::ChooseStore(location.data_folder, store_url));
  TESSERA_ASSIGN_OR_RETURN(const auto database, OpenStore(location, url));
  TESSERA_RETURN_IF_ERROR(CopyVisibly("Backing up", [&](const store::CopyObserver& observer) {
    return store::Backup(*database, file, observer);
  }));
  const std::string source = store::DescribeUrl(url);
  JsonWriter json;
  json.BeginObject().Key("backup").String(file.string()).Key("store").String(source);
  return console.Report(absl::StrCat("Backed up ", source, " to ", file.string(), ".\n"), json);
}

absl::Status Restore(const MeshLocation& location, const std::string& store_url,
                     const std::filesystem::path& file, Console console) {
  // Before anything is made, so that a mistyped name leaves no empty store behind.
  TESSERA_RETURN_IF_ERROR(store::OpenReader(file).status());
  TESSERA_ASSIGN_OR_RETURN(const std::string url,
                           store::ChooseStore(location.data_folder, store_url));
  std::unique_ptr<FolderLock> lock;
  if (store_url.empty()) {
    TESSERA_ASSIGN_OR_RETURN(lock, ClaimFolder(location.data_folder));
  }
  TESSERA_ASSIGN_OR_RETURN(const auto database, OpenIdleStore(url));
  TESSERA_RETURN_IF_ERROR(CopyVisibly("Restoring", [&](const store::CopyObserver& observer) {
    return store::Restore(file, *database, observer);
  }));
  JsonWriter json;
  return console.Report(absl::StrCat("Restored from ", file.string(), ".\n"),
                        json.BeginObject().Key("restored").String(file.string()));
}

}  // namespace

bool KnowsStore(const MeshLocation& location, const std::string& store_url) {
  return location.local() || !store_url.empty();
}

MeshClient ClientFor(const MeshLocation& location, const std::string& store_url) {
  return KnowsStore(location, store_url) ? MeshClient(location, Duration::zero())
                                         : MeshClient(location);
}

absl::StatusOr<std::unique_ptr<store::Database>> OpenStore(const MeshLocation& location,
                                                           const std::string& store_url) {
  TESSERA_ASSIGN_OR_RETURN(const std::string url,
                           store::ChooseStore(location.data_folder, store_url));
  auto database = store::OpenReader(url);
  if (!absl::IsNotFound(database.status())) return database;
  return absl::NotFoundError(
      absl::StrCat(database.status().message(), "; name the world with --data or --store"));
}

absl::StatusOr<bool> HasSavedWorld(const MeshLocation& location, const std::string& store_url) {
  const absl::StatusOr<v1::WorldRecord> world = ReadWorld(location, store_url);
  if (absl::IsNotFound(world.status())) return false;
  if (!world.ok()) return world.status();
  return world->seeded();
}

absl::Status CheckStopWasSaved(const MeshLocation& location, const std::string& store_url) {
  TESSERA_ASSIGN_OR_RETURN(const v1::WorldRecord world, ReadWorld(location, store_url));
  if (world.phase() != v1::WORLD_PHASE_STOPPED_UNSAVED) return absl::OkStatus();
  return absl::DataLossError("a worker was lost before its last save");
}

void AddEventsCommand(Subcommand& root) {
  Subcommand& command = root.Add("events", "Print the world's events, one a line");
  auto& options = command.Keep<EventsOptions>();
  command.Flag("--follow", options.follow, "Keep printing until the world stops").Short("-f");
  command.Option(
      "--after CURSOR",
      Integer(options.after, std::uint64_t{0}, std::numeric_limits<std::uint64_t>::max()),
      "Begin after this event");
  command.Flag("--cursors", options.with_cursors, "Wrap each envelope with its cursor");
  command.TakesMesh().TakesStore();
  command.Example("tessera events --follow", "Watch events as they are committed");
  command.Example("tessera events --cursors --after 120", "Carry on where a reader left off");
  command.Runs([&options](const Context& context) {
    return PrintEvents(context.mesh, context.store_url, options, context.console);
  });
}

void AddSaveCommands(Subcommand& save) {
  Subcommand& list = save.Add("export", "Print each saved entity as a line of JSON");
  list.TakesMesh().TakesStore().Example("tessera save export | wc -l", "Count the saved entities");
  list.Runs([](const Context& context) { return ExportSave(context.mesh, context.store_url); });

  auto& file = save.Keep<std::filesystem::path>();
  Subcommand& backup = save.Add("backup", "Copy the store to a new file, even while it runs");
  backup.Positional("FILE", Text(file), "A new file").Offers(Offer::kFiles);
  backup.TakesDataFolder().TakesStore();
  backup.Example("tessera save backup monday.backup", "Copy the world as of one instant");
  backup.Runs([&file](const Context& context) {
    return Backup(context.mesh, context.store_url, file, context.console);
  });

  Subcommand& restore = save.Add("restore", "Fill an empty store from a backup");
  restore.Positional("FILE", Text(file), "From `tessera save backup`").Offers(Offer::kFiles);
  restore.TakesDataFolder().TakesStore();
  restore.Example("tessera save restore monday.backup --data monday",
                  "Bring that world back, in a new data folder");
  restore.Runs([&file](const Context& context) {
    return Restore(context.mesh, context.store_url, file, context.console);
  });
}

}  // namespace tessera::cli
