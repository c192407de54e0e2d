#include "cli/stop.h"

#include "absl/strings/str_cat.h"
#include "cli/folder_lock.h"
#include "cli/mesh_client.h"
#include "cli/progress.h"
#include "cli/wait.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

// So that `tessera stop && tessera up` finds the folder free.
absl::Status AwaitFreeFolder(const std::filesystem::path& folder, Duration timeout) {
  return WaitUntil(
      [&] { return !absl::IsAlreadyExists(FolderLock::Take(folder).status()); }, timeout,
      absl::DeadlineExceededError("the world is saved, but its `tessera up` has not exited yet"));
}

absl::Status Stop(const MeshLocation& location, Duration timeout, Console console) {
  MeshClient mesh(location);
  const bool stopped_already = mesh.WorldStopped();
  Progress progress;
  progress.Show("Saving the world");
  const absl::Status status = mesh.Stop(timeout);
  // The orchestrator may have exited before its answer got here.
  const bool stopped_unheard = absl::IsUnavailable(status) && mesh.WorldStopped();
  if (!status.ok() && !stopped_unheard) return StopFailure(status);
  if (location.local()) TESSERA_RETURN_IF_ERROR(AwaitFreeFolder(location.data_folder, timeout));
  progress.Erase();

  JsonWriter json;
  return console.Report(
      stopped_already ? "The world is stopped already.\n" : "The world is saved and stopped.\n",
      json.BeginObject().Key("phase").String("stopped"));
}

}  // namespace

absl::Status StopFailure(const absl::Status& cause) {
  if (!absl::IsDataLoss(cause)) return cause;
  return absl::DataLossError(absl::StrCat("the world has stopped, but could not be saved in full (",
                                          cause.message(),
                                          "); it will resume from its last committed save"));
}

void AddStopCommand(Subcommand& root) {
  Subcommand& command = root.Add("stop", "Save the world and stop its mesh");
  command.TakesMesh().TakesTimeout();
  command.Example("tessera stop && tessera up", "Restart the mesh, and lose nothing");
  command.Runs([](const Context& context) {
    return Stop(context.mesh, context.timeout(), context.console);
  });
}

}  // namespace tessera::cli
