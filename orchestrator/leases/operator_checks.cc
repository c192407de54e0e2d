#include "orchestrator/leases/operator_checks.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "common/suggest.h"
#include "orchestrator/leases/container_lookup.h"

namespace tessera::orchestrator {

absl::StatusOr<ContainerKey> FindContainer(const Core& core, const std::string& id) {
  const store::Ledger& ledger = core.mesh().ledger();
  if (const auto container = LookUp(core.geometry(), ledger, id)) return *container;
  for (const v1::ScopeSpec& scope : core.geometry().spec().scopes()) {
    if (id.substr(0, id.find('/')) != scope.name()) continue;
    return absl::NotFoundError(absl::StrCat("there is no container \"", id, "\"; \"", scope.name(),
                                            "\" is a scope, whose containers are named like \"",
                                            scope.name(), "/42/", scope.boxes(0).id(), "\""));
  }
  std::vector<std::string> known;
  known.reserve(core.geometry().size());
  for (std::uint32_t index = 0; index < core.geometry().size(); ++index) {
    known.push_back(core.geometry().IdOf(ContainerKey{index}));
  }
  for (const auto& [name, edit] : ledger.containers()) known.push_back(name);
  return absl::NotFoundError(
      absl::StrCat("there is no container \"", id, "\"", DidYouMean(id, known)));
}

absl::StatusOr<WorkerId> FindWorker(const Core& core, const std::string& name) {
  if (const auto* worker = core.mesh().ledger().FindLiving(name)) return WorkerId{worker->id()};
  return absl::NotFoundError(
      absl::StrCat("there is no worker \"", name, "\"; `tessera status` lists them"));
}

absl::Status CheckRunning(const Core& core) {
  if (core.IsAdopted() && core.mesh().ledger().world().phase() == v1::WORLD_PHASE_RUNNING) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      absl::StrCat("the world is ", std::string(core.Phase()), ", not running"));
}

}  // namespace tessera::orchestrator
