// tessera-orchestrator: reads the command line and the world file, and runs.
#include <CLI/CLI.hpp>
#include <csignal>
#include <string>
#include <vector>

#include "common/config/world_file.h"
#include "common/log.h"
#include "common/process/command_line.h"
#include "common/process/exit_code.h"
#include "common/process/mesh_file.h"
#include "common/process/token.h"
#include "common/status.h"
#include "orchestrator/api/process.h"
#include "orchestrator/store/sql/store_record.h"

namespace tessera::orchestrator {
namespace {

struct CommandLine {
  std::string world_file;
  std::vector<std::string> overrides;
  std::string data_folder = kDefaultDataFolder;
  ProcessOptions options{
      .listen = "127.0.0.1:0", .http = "127.0.0.1:7080", .version = TESSERA_VERSION};
};

void Declare(CLI::App& app, CommandLine& line) {
  ProcessOptions& options = line.options;
  app.add_option("world", line.world_file, "The world file")->required();
  app.add_option("--set", line.overrides, "Overrides a key of the world file: KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--data", line.data_folder, "For the token, the address file and SQLite")
      ->capture_default_str();
  app.add_option("--store", options.store_url, "A SQLite file, or postgresql://...")
      ->envname(store::kStoreVariable);
  app.add_option("--listen", options.listen, "HOST:PORT for gRPC")->capture_default_str();
  app.add_option("--http", options.http, "HOST:PORT for the API and metrics")
      ->capture_default_str();
  app.add_option("--expect-workers", options.core.expected_workers,
                 "Wait up to 5 s for this many workers before the first placement");
  app.add_flag("--debug", options.core.debug, "No timeouts, so a worker can sit at a breakpoint");
}

absl::Status Configure(CommandLine& line) {
  ProcessOptions& options = line.options;
  TESSERA_ASSIGN_OR_RETURN(options.core.config, LoadWorldFile(line.world_file, line.overrides));
  options.data_folder = line.data_folder;
  TESSERA_ASSIGN_OR_RETURN(options.token, FindOrCreateToken(options.data_folder));
  TESSERA_ASSIGN_OR_RETURN(options.store_url,
                           store::ChooseStore(options.data_folder, options.store_url));
  std::error_code error;
  std::filesystem::create_directories(options.data_folder, error);
  if (!error) return absl::OkStatus();
  return absl::InvalidArgumentError("cannot make " + line.data_folder + ": " + error.message());
}

int Main(int argc, char** argv) {
  CommandLine line;
  CLI::App app("Tessera's orchestrator. Its token comes from TESSERA_TOKEN or the data folder.");
  Declare(app, line);
  if (const auto code = ParseCommandLine(app, TESSERA_VERSION, argc, argv)) return *code;
  log::Start("orchestrator");
  // A limit on file size is then a failed write, like a full disk, which the store waits out.
  std::signal(SIGXFSZ, SIG_IGN);
  absl::Status status = Configure(line);
  const bool configured = status.ok();
  if (configured) status = RunOrchestrator(line.options);
  if (status.ok()) return kExitDone;
  log::Error("the orchestrator is ending", {{"reason", status}});
  if (absl::IsAborted(status)) return kExitRestart;
  const bool hopeless =
      !configured || absl::IsInvalidArgument(status) || absl::IsAlreadyExists(status);
  return hopeless ? kExitBadUsage : kExitFailed;
}

}  // namespace
}  // namespace tessera::orchestrator

int main(int argc, char** argv) { return tessera::orchestrator::Main(argc, argv); }
