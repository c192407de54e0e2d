#include "worker/shell/arguments.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>

#include "common/capacity.h"
#include "common/process/address.h"
#include "common/process/exit_code.h"
#include "common/process/mesh_file.h"
#include "common/process/token.h"
#include "common/status.h"

namespace tessera::worker {
namespace {

std::string DefaultName() {
  constexpr std::size_t kLongestHost = 50;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return std::string(host.data()).substr(0, kLongestHost) + "-" + std::to_string(getpid());
}

absl::Status Complete(Arguments& arguments, const std::string& data_folder) {
  if (!IsWorkerName(arguments.name)) {
    return absl::InvalidArgumentError("--name must be " + std::string(kWorkerNameRule));
  }
  if (!IsCapacity(arguments.capacity)) {
    return absl::InvalidArgumentError("--capacity must be " + std::string(kCapacityRule));
  }
  if (arguments.orchestrators.empty()) {
    const absl::StatusOr<MeshFile> mesh = ReadMeshFile(data_folder);
    if (!mesh.ok() || mesh->stopped) {
      return absl::NotFoundError("no mesh is running in " + data_folder +
                                 ": start one with `tessera up`, or pass --data or --orchestrator");
    }
    arguments.orchestrators.push_back(mesh->grpc_address);
    arguments.followed_folder = data_folder;
  }
  for (const std::string& address : arguments.orchestrators) {
    TESSERA_RETURN_IF_ERROR(ParseAddress(address).status());
  }
  TESSERA_RETURN_IF_ERROR(ParseAddress(arguments.http).status());
  TESSERA_ASSIGN_OR_RETURN(const Address listen, ParseAddress(arguments.listen));
  if (listen.host == "0.0.0.0" || listen.host == "::") {
    return absl::InvalidArgumentError("--listen must be an address that other workers can dial");
  }
  TESSERA_ASSIGN_OR_RETURN(arguments.token, FindToken(data_folder));
  return absl::OkStatus();
}

}  // namespace

std::variant<Arguments, Exit> ParseArguments(int argc, const char* const* argv) {
  Arguments arguments{.name = DefaultName()};
  std::string data_folder = kDefaultDataFolder;
  CLI::App app("A Tessera worker. Its token comes from TESSERA_TOKEN or the data folder.");
  app.add_option("--data", data_folder, "The data folder of a local mesh")->capture_default_str();
  app.add_option("--orchestrator", arguments.orchestrators, "HOST:PORT of each orchestrator")
      ->delimiter(',');
  app.add_option("--name", arguments.name, "Unique in the mesh; by default HOST-PID");
  app.add_option("--listen", arguments.listen, "HOST:PORT for other workers")
      ->capture_default_str();
  app.add_option("--http", arguments.http, "HOST:PORT for /metrics, /healthz and /readyz")
      ->capture_default_str();
  app.add_option("--capacity", arguments.capacity, "How much load it takes; 0.5 is half a share")
      ->capture_default_str();
  app.set_version_flag("--version", TESSERA_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return Exit{app.exit(error) == 0 ? kExitDone : kExitBadUsage};
  }
  if (const absl::Status status = Complete(arguments, data_folder); !status.ok()) {
    return Exit{kExitBadUsage, MessageOf(status)};
  }
  return arguments;
}

}  // namespace tessera::worker
