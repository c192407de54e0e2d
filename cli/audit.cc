#include "cli/audit.h"

#include <map>
#include <vector>

#include "cli/audit_report.h"
#include "cli/mesh_client.h"
#include "cli/progress.h"
#include "cli/render.h"
#include "cli/wait.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

absl::StatusOr<SavedIds> ExportIds(MeshClient& mesh) {
  SavedIds ids;
  TESSERA_RETURN_IF_ERROR(
      mesh.ExportSave([&](const std::string& lines) { return AppendExportedIds(lines, ids); }));
  return ids;
}

// A recovery, or a worker that comes or goes, calls a census off.
absl::StatusOr<v1::TakeCensusResponse> TakeCensus(MeshClient& mesh, Duration timeout) {
  absl::StatusOr<v1::TakeCensusResponse> census;
  const auto concluded = [&] {
    census = mesh.Call<v1::TakeCensusResponse>(v1::TakeCensusRequest());
    return !absl::IsAborted(census.status());
  };
  TESSERA_RETURN_IF_ERROR(WaitUntil(
      concluded, timeout,
      absl::DeadlineExceededError("every census was called off, as workers came or went; see "
                                  "`tessera status`, or allow a longer --timeout")));
  return census;
}

// Waits until every worker has saved a snapshot taken after this call began. That takes two saves,
// since the first may have been on its way already.
absl::Status AwaitFreshSaves(MeshClient& mesh, Duration timeout) {
  std::map<std::uint64_t, std::uint64_t> saves_at_first;  // By incarnation.
  const auto all_fresh = [&]() -> absl::StatusOr<bool> {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetSummary());
    bool fresh = true;
    for (const v1::WorkerState& worker : state.workers()) {
      const auto first = saves_at_first.try_emplace(worker.incarnation(), worker.saves()).first;
      fresh = fresh && worker.saves() >= first->second + 2;
    }
    return fresh;
  };
  return WaitUntil(all_fresh, timeout,
                   absl::DeadlineExceededError("not every worker has saved since the census; see "
                                               "`tessera status`, or allow a longer --timeout"));
}

absl::Status Audit(const MeshLocation& location, bool with_live_ids, Duration timeout,
                   Console console) {
  MeshClient mesh(location);
  Progress progress;
  progress.Show("Comparing the save with the live world");
  TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetState());
  TESSERA_ASSIGN_OR_RETURN(const SavedIds before, ExportIds(mesh));
  TESSERA_ASSIGN_OR_RETURN(const v1::TakeCensusResponse census, TakeCensus(mesh, timeout));
  TESSERA_RETURN_IF_ERROR(AwaitFreshSaves(mesh, timeout));
  TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse last_state, mesh.GetState());
  TESSERA_ASSIGN_OR_RETURN(const SavedIds after, ExportIds(mesh));

  progress.Erase();
  AuditReport report = Reconcile(AllOf(before), census, AllOf(after));
  Excuse(before, state, last_state, report);
  Excuse(after, state, last_state, report);
  report.dormant = DormantEntities(state);
  TESSERA_RETURN_IF_ERROR(Console::Print(console.json ? AuditJson(report, with_live_ids)
                                                      : AuditText(report, with_live_ids)));
  if (report.clean()) return absl::OkStatus();
  return absl::DataLossError(
      "entities are doubled or missing; keep the logs and a `tessera save backup` as evidence");
}

}  // namespace

void AddAuditCommand(Subcommand& root) {
  Subcommand& command = root.Add("audit", "Look for doubled or missing entities");
  bool& with_ids = command.Keep<bool>();
  command.Flag("--ids", with_ids, "Also list the live entities' ids");
  command.TakesMesh().TakesTimeout();
  command.Example("tessera audit", "Check that every saved entity is live exactly once");
  command.Runs([&with_ids](const Context& context) {
    return Audit(context.mesh, with_ids, context.timeout(), context.console);
  });
}

}  // namespace tessera::cli
