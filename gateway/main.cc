// tessera-gateway: reads the command line, and runs.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "common/ids.h"
#include "common/log.h"
#include "common/process/address.h"
#include "common/process/command_line.h"
#include "common/process/exit_code.h"
#include "common/process/mesh_file.h"
#include "common/process/open_files.h"
#include "common/process/token.h"
#include "common/status.h"
#include "gateway/play/assets.h"
#include "gateway/shell/admission.h"
#include "gateway/shell/listener.h"
#include "gateway/shell/process.h"

namespace tessera::gateway {
namespace {

constexpr std::size_t kMostClients = 1'000'000;
constexpr std::size_t kMaxUrlBytes = 256;
// For the lobby, for operators' connections, and for streams to workers.
constexpr std::size_t kSpareFiles = kLobbyCapacity + 1024;

struct CommandLine {
  std::string data_folder = kDefaultDataFolder;
  ProcessOptions options{.name = DefaultProcessName(),
                         .listen = "127.0.0.1:0",
                         .http = "127.0.0.1:0",
                         .max_clients = 10'000,
                         .pages = PlayAssets()};
};

void Declare(CLI::App& app, CommandLine& line) {
  ProcessOptions& options = line.options;
  app.add_option("--data", line.data_folder, "The data folder of a local mesh")
      ->capture_default_str();
  app.add_option("--orchestrator", options.mesh.orchestrators, "HOST:PORT of each orchestrator")
      ->delimiter(',');
  app.add_option("--name", options.name, "Unique in the mesh; by default HOST-PID");
  app.add_option("--listen", options.listen, "HOST:PORT for clients: /ws and /play")
      ->capture_default_str();
  app.add_option("--advertise", options.advertise,
                 "The URL that clients are given; by default ws://LISTEN/ws");
  app.add_option("--http", options.http, "HOST:PORT for /metrics, /healthz and /readyz")
      ->capture_default_str();
  app.add_option("--max-clients", options.max_clients, "More are closed with gateway_full")
      ->check(CLI::Range(std::size_t{1}, kMostClients))
      ->capture_default_str();
  // For `tessera up` alone, and so not in the help.
  app.add_flag("--guests", options.allows_guests)->group("");
}

bool IsWebSocketUrl(const std::string& url) {
  return (url.starts_with("ws://") || url.starts_with("wss://")) && !url.ends_with("//") &&
         url.size() <= kMaxUrlBytes && std::ranges::all_of(url, absl::ascii_isgraph);
}

absl::Status CheckAddresses(const ProcessOptions& options) {
  TESSERA_RETURN_IF_ERROR(ParseAddress(options.http).status());
  TESSERA_ASSIGN_OR_RETURN(const Address listen, ParseAddress(options.listen));
  if (!options.advertise.empty() && !IsWebSocketUrl(options.advertise)) {
    return absl::InvalidArgumentError("--advertise must be a URL such as wss://HOST/ws");
  }
  if (options.advertise.empty() && listen.is_wildcard()) {
    return absl::InvalidArgumentError(
        "clients cannot dial that --listen address, so give their URL with --advertise");
  }
  if (options.allows_guests && (!IsLoopback(listen.host) || !options.advertise.empty() ||
                                !options.mesh.orchestrators.empty())) {
    return absl::InvalidArgumentError("anonymous play is only for a local mesh, on loopback");
  }
  return absl::OkStatus();
}

// A gateway that is full can then still say so.
void FitClientsToFiles(ProcessOptions& options) {
  const std::size_t files = RaiseOpenFileLimit();
  const std::size_t room = files - std::min(kSpareFiles, files / 2);
  if (room >= options.max_clients) return;
  log::Warning("taking fewer clients than --max-clients; raise the hard limit on open files",
               {{"clients", room}, {"open_files", files}});
  options.max_clients = room;
}

absl::Status Configure(CommandLine& line) {
  ProcessOptions& options = line.options;
  if (!IsWorkerName(options.name)) {
    return absl::InvalidArgumentError("--name must be " + std::string(kWorkerNameRule));
  }
  TESSERA_RETURN_IF_ERROR(CheckAddresses(options));
  TESSERA_RETURN_IF_ERROR(options.mesh.Complete(line.data_folder));
  TESSERA_ASSIGN_OR_RETURN(options.ticket_secret, FindTicketSecret(line.data_folder));
  FitClientsToFiles(options);
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  CommandLine line;
  CLI::App app(
      "A Tessera gateway. Its token and its ticket secret come from TESSERA_TOKEN and "
      "TESSERA_TICKET_SECRET, or from the data folder.");
  Declare(app, line);
  if (const auto code = ParseCommandLine(app, TESSERA_VERSION, argc, argv)) return *code;
  log::Start(IsWorkerName(line.options.name) ? line.options.name : "gateway");
  absl::Status status = Configure(line);
  const bool configured = status.ok();
  if (configured) status = RunGateway(line.options);
  if (status.ok()) return kExitDone;
  log::Error("the gateway is ending", {{"reason", status}});
  if (absl::IsAborted(status)) return kExitRestart;
  return !configured || absl::IsUnauthenticated(status) ? kExitBadUsage : kExitFailed;
}

}  // namespace
}  // namespace tessera::gateway

int main(int argc, char** argv) { return tessera::gateway::Main(argc, argv); }
