#include "cli/up.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/autoscale_note.h"
#include "cli/folder_lock.h"
#include "cli/supervisor.h"
#include "common/log.h"
#include "common/process/token.h"
#include "common/status.h"
#include "orchestrator/store/sql/store_record.h"

namespace tessera::cli {
namespace {

constexpr int kDefaultWorkers = 3;
constexpr int kMostLocalGateways = 16;

absl::StatusOr<int> FirstWorkerCount(std::optional<int> asked, const WorkerRange& range) {
  const int workers = std::clamp(asked.value_or(kDefaultWorkers), range.least, range.most);
  if (workers == asked.value_or(workers)) return workers;
  return absl::InvalidArgumentError("--workers has to lie within --autoscale; or leave it out");
}

absl::StatusOr<std::filesystem::path> ProgramFolder() {
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return absl::InternalError("cannot find Tessera's programs: " + error.message());
  return self.parent_path();
}

bool IsExecutable(const std::filesystem::path& file) {
  std::error_code error;
  return std::filesystem::is_regular_file(file, error) && access(file.c_str(), X_OK) == 0;
}

// Looks for the program as Child::Start will.
absl::Status CheckWorkerProgram(const std::filesystem::path& program) {
  const auto refusal = [&](const char* reason) {
    return absl::InvalidArgumentError(absl::StrCat("--worker ", program.string(), ": ", reason));
  };
  if (program.has_parent_path()) {
    return IsExecutable(program) ? absl::OkStatus() : refusal("there is no such executable file");
  }
  for (const absl::string_view folder :
       absl::StrSplit(absl::NullSafeStringView(std::getenv("PATH")), ':')) {
    if (IsExecutable(std::string(folder) / program)) return absl::OkStatus();
  }
  return refusal("there is no such program on the PATH; for one in this folder, begin with ./");
}

// The orchestrator reads files only, so the default world is put in the data folder.
absl::StatusOr<std::filesystem::path> WorldFileFor(const UpOptions& options) {
  if (!options.world.file.empty()) return options.world.file;
  std::filesystem::path path = options.data_folder / "default-world.toml";
  std::ofstream file(path);
  file << kDefaultWorld;
  file.close();
  if (!file) return absl::InternalError("cannot write " + path.string());
  return path;
}

Command OrchestratorCommand(const UpOptions& options, int workers,
                            const std::filesystem::path& programs,
                            const std::filesystem::path& world_file) {
  Command command{
      .program = programs / "tessera-orchestrator",
      .arguments = {world_file.string(), "--data", options.data_folder.string(), "--expect-workers",
                    absl::StrCat(workers)},
      // Not an argument, since it may hold a password.
      .environment = {{store::kStoreVariable, options.store_url}},
  };
  for (const std::string& setting : options.world.overrides) {
    command.arguments.insert(command.arguments.end(), {"--set", setting});
  }
  if (options.debug) command.arguments.emplace_back("--debug");
  return command;
}

Command WorkerCommand(const UpOptions& options, const std::filesystem::path& programs) {
  const bool own_game = !options.worker_program.empty();
  return {
      .program = own_game ? options.worker_program : programs / "tessera-worker",
      .arguments = {"--data", options.data_folder.string()},
      // A game has no business with the store's password, or with signing tickets.
      .environment = {{store::kStoreVariable, ""}, {kTicketSecretVariable, ""}},
  };
}

Command GatewayCommand(const UpOptions& options, const std::filesystem::path& programs) {
  return {.program = programs / "tessera-gateway",
          .arguments = {"--data", options.data_folder.string(), "--guests"},
          .environment = {{store::kStoreVariable, ""}}};
}

absl::Status Up(const UpOptions& options, Console console) {
  TESSERA_RETURN_IF_ERROR(LoadWorld(options.world).status());
  std::optional<WorkerRange> autoscale;
  if (options.autoscale) {
    TESSERA_ASSIGN_OR_RETURN(autoscale, ParseWorkerRange(*options.autoscale));
  }
  TESSERA_ASSIGN_OR_RETURN(const int workers,
                           FirstWorkerCount(options.workers, autoscale.value_or(WorkerRange())));
  TESSERA_ASSIGN_OR_RETURN(const Address http, ParseAddress(options.http_address));
  TESSERA_ASSIGN_OR_RETURN(const std::filesystem::path programs, ProgramFolder());
  const bool own_game = !options.worker_program.empty();
  if (own_game) TESSERA_RETURN_IF_ERROR(CheckWorkerProgram(options.worker_program));

  TESSERA_ASSIGN_OR_RETURN(const auto lock, ClaimFolder(options.data_folder));
  TESSERA_RETURN_IF_ERROR(store::ChooseStore(options.data_folder, options.store_url).status());
  TESSERA_RETURN_IF_ERROR(NoteAutoscale(options.data_folder, autoscale));
  TESSERA_RETURN_IF_ERROR(FindOrCreateToken(options.data_folder).status());
  TESSERA_RETURN_IF_ERROR(FindOrCreateTicketSecret(options.data_folder).status());
  TESSERA_ASSIGN_OR_RETURN(const std::filesystem::path world_file, WorldFileFor(options));

  log::Start("up");
  // Ctrl-C also ends the reader of a pipeline, and the world has yet to be saved then. The
  // children inherit this.
  std::signal(SIGPIPE, SIG_IGN);
  return Supervise({.data_folder = options.data_folder,
                    .store_url = options.store_url,
                    .orchestrator = OrchestratorCommand(options, workers, programs, world_file),
                    .worker = WorkerCommand(options, programs),
                    .gateway = GatewayCommand(options, programs),
                    .own_game = own_game,
                    .workers = workers,
                    .autoscale = autoscale,
                    .http = http,
                    .gateways = options.gateways,
                    .gateway_port = options.gateway_port},
                   console);
}

}  // namespace

void AddUpCommand(Subcommand& root) {
  Subcommand& command = root.Add("up", "Run a supervised mesh on this machine");
  auto& options = command.Keep<UpOptions>();
  command.Positional("WORLD", Text(options.world.file), "A world file; Caravans' by default")
      .Optional()
      .Offers(Offer::kFiles);
  command.Option("--workers N", Integer(options.workers, 1, kMostLocalWorkers),
                 "How many workers to start; 3 by default");
  command.Option("--autoscale MIN:MAX", Text(options.autoscale),
                 "Then follow the planner's count, within this range");
  command
      .Option("--worker PROGRAM", Text(options.worker_program),
              "Your game's worker; Caravans by default")
      .Offers(Offer::kFiles);
  command.Option("--http HOST:PORT", Text(options.http_address),
                 "Where the orchestrator serves HTTP; " + options.http_address + " by default");
  command.Option("--gateways N", Integer(options.gateways, 0, kMostLocalGateways),
                 "How many gateways to start for players; 1 by default");
  command.Option("--gateway-port PORT",
                 Integer(options.gateway_port, 1, UINT16_MAX - kMostLocalGateways),
                 "The first gateway's port, which the others follow; free ones by default");
  command.Flag("--debug", options.debug, "Never time a worker out, so it can sit at a breakpoint");
  AddOverrides(command, options.world.overrides);
  command.TakesDataFolder().TakesStore();
  command.Example("tessera up", "Run the example world; Ctrl-C saves and stops it");
  command.Example("tessera up world.toml --worker build/my-game", "Run your own game");
  command.Example("tessera up --autoscale 1:8 --set game.travellers=50000",
                  "Let the load decide how many workers run");
  command.Runs([&options](const Context& context) {
    options.data_folder = context.mesh.data_folder;
    options.store_url = context.store_url;
    return Up(options, context.console);
  });
}

}  // namespace tessera::cli
