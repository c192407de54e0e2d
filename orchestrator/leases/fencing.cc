#include "orchestrator/leases/fencing.h"

#include <algorithm>
#include <utility>

#include "common/log.h"
#include "orchestrator/leases/container_lookup.h"

namespace tessera::orchestrator {

void Fencing::AddCommands(std::span<const Verdict> verdicts, Commands& commands) {
  for (const Verdict& verdict : verdicts) {
    submitted_[verdict.worker] = verdict;
    commands.emplace_back(store::command::Fence{verdict.worker});
  }
  absl::erase_if(convicted_, [&](ContainerKey container) {
    const std::string& id = geometry_.IdOf(container);
    if (std::ranges::count(mesh_.ledger().world().quarantined(), id) > 0) return true;
    commands.emplace_back(store::command::Quarantine{id, true});
    return false;
  });
}

void Fencing::OnDeparted(const v1::WorkerRecord& worker, Instant now) {
  const WorkerId id{worker.id()};
  if (mesh_.ledger().HasFinished(id)) {
    submitted_.erase(id);
    log::Info("a worker made its last save", {{"worker", worker.name()}});
    return;
  }
  // Only a new incarnation at the same address fences without a verdict.
  const Verdict verdict = submitted_[id];
  submitted_.erase(id);
  ++counts_[Raw(verdict.cause)];
  log::Warning("fenced a worker",
               {{"worker", worker.name()}, {"cause", kCauseNames[Raw(verdict.cause)]}});
  if (!verdict.culprit || !IsKnown(geometry_, mesh_.ledger(), *verdict.culprit)) return;
  log::Error("a worker died in a container's game code",
             {{"worker", worker.name()}, {"container", geometry_.IdOf(*verdict.culprit)}});
  Strike(*verdict.culprit, now);
}

void Fencing::OnDeclined(ContainerKey container, Instant now) {
  if (IsKnown(geometry_, mesh_.ledger(), container)) Strike(container, now);
}

void Fencing::Strike(ContainerKey container, Instant now) {
  container = geometry_.WholeOf(container);
  const auto [last, is_first] = last_strikes_.try_emplace(container, now);
  if (is_first || now - std::exchange(last->second, now) > kEvidenceLifetime) return;
  log::Error("quarantining a container, until `tessera release`",
             {{"container", geometry_.IdOf(container)}});
  convicted_.insert(container);
}

void Fencing::Expire(Instant now) {
  absl::erase_if(last_strikes_,
                 [now](const auto& strike) { return now - strike.second > kEvidenceLifetime; });
}

void Fencing::Acquit(ContainerKey container) {
  last_strikes_.erase(container);
  convicted_.erase(container);
}

}  // namespace tessera::orchestrator
