#include "orchestrator/leases/fencing.h"

#include "common/log.h"

namespace tessera::orchestrator {

bool Fencing::HasKilledLately(ContainerIndex container, Instant now) const {
  const auto death = last_deaths_.find(container);
  return death != last_deaths_.end() && now - death->second <= kEvidenceLifetime;
}

void Fencing::AddCommands(std::span<const Verdict> verdicts, Instant now, Commands& commands) {
  for (Verdict verdict : verdicts) {
    if (verdict.culprit && Raw(*verdict.culprit) >= geometry_.size()) verdict.culprit.reset();
    submitted_.insert_or_assign(verdict.worker, verdict);
    commands.emplace_back(store::command::Fence{verdict.worker});
    // With the fence, so that the container is never granted in between.
    if (verdict.culprit && HasKilledLately(*verdict.culprit, now)) {
      commands.emplace_back(store::command::Quarantine{geometry_.IdOf(*verdict.culprit), true});
    }
  }
}

void Fencing::OnDeparted(const v1::WorkerRecord& worker, Instant now) {
  const auto submitted = submitted_.extract(WorkerId{worker.id()});
  if (mesh_.ledger().HasFinished(WorkerId{worker.id()})) {
    log::Info("a worker made its last save", {{"worker", worker.name()}});
    return;
  }
  // Only a new incarnation at the same address fences without a verdict.
  const Verdict verdict = submitted ? submitted.mapped() : Verdict();
  ++counts_[Raw(verdict.cause)];
  log::Warning("fenced a worker",
               {{"worker", worker.name()}, {"cause", kCauseNames[Raw(verdict.cause)]}});
  if (!verdict.culprit) return;
  log::Error(HasKilledLately(*verdict.culprit, now)
                 ? "quarantined a container, until `tessera release`"
                 : "a worker died in a container's game code",
             {{"worker", worker.name()}, {"container", geometry_.IdOf(*verdict.culprit)}});
  last_deaths_[*verdict.culprit] = now;
}

}  // namespace tessera::orchestrator
