#include "worker/shell/arguments.h"

#include <CLI/CLI.hpp>

#include "common/capacity.h"
#include "common/process/address.h"
#include "common/process/command_line.h"
#include "common/process/exit_code.h"
#include "common/process/mesh_file.h"
#include "common/status.h"

namespace tessera::worker {
namespace {

absl::Status Complete(Arguments& arguments, const std::string& data_folder) {
  if (!IsWorkerName(arguments.name)) {
    return absl::InvalidArgumentError("--name must be " + std::string(kWorkerNameRule));
  }
  if (!IsCapacity(arguments.capacity)) {
    return absl::InvalidArgumentError("--capacity must be " + std::string(kCapacityRule));
  }
  TESSERA_RETURN_IF_ERROR(ParseAddress(arguments.http).status());
  TESSERA_ASSIGN_OR_RETURN(const Address listen, ParseAddress(arguments.listen));
  if (listen.is_wildcard()) {
    return absl::InvalidArgumentError("--listen must be an address that other workers can dial");
  }
  return arguments.mesh.Complete(data_folder);
}

}  // namespace

std::variant<Arguments, Exit> ParseArguments(int argc, const char* const* argv) {
  Arguments arguments{.name = DefaultProcessName()};
  std::string data_folder = kDefaultDataFolder;
  CLI::App app("A Tessera worker. Its token comes from TESSERA_TOKEN or the data folder.");
  app.add_option("--data", data_folder, "The data folder of a local mesh")->capture_default_str();
  app.add_option("--orchestrator", arguments.mesh.orchestrators, "HOST:PORT of each orchestrator")
      ->delimiter(',');
  app.add_option("--name", arguments.name, "Unique in the mesh; by default HOST-PID");
  app.add_option("--listen", arguments.listen, "HOST:PORT for other workers and gateways")
      ->capture_default_str();
  app.add_option("--http", arguments.http, "HOST:PORT for /metrics, /healthz and /readyz")
      ->capture_default_str();
  app.add_option("--capacity", arguments.capacity, "How much load it takes; 0.5 is half a share")
      ->capture_default_str();
  if (const auto code = ParseCommandLine(app, TESSERA_VERSION, argc, argv)) return Exit{*code};
  if (const absl::Status status = Complete(arguments, data_folder); !status.ok()) {
    return Exit{kExitBadUsage, MessageOf(status)};
  }
  return arguments;
}

}  // namespace tessera::worker
