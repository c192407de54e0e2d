#include "orchestrator/leases/exits.h"

#include <algorithm>

#include "common/log.h"

namespace tessera::orchestrator {

void Exits::Replace(WorkerId worker, std::string_view cause) {
  if (!ledger_.IsLiving(worker) || IsLeaving(worker)) return;
  log::Warning("replacing a worker",
               {{"worker", ledger_.FindWorker(worker)->name()}, {"cause", cause}});
  exits_[worker].duty = v1::DUTY_RESTART;
}

void Exits::Review(Instant now, std::vector<store::Command>& commands) {
  bool any_heir = false;
  for (const auto& [id, worker] : ledger_.workers()) {
    if (worker.fenced()) continue;
    if (worker.draining()) OnDrainAsked(id, now);
    any_heir |= !IsLeaving(id);
  }
  for (auto& [worker, exit] : exits_) {
    if (exit.duty != v1::DUTY_DRAIN) continue;
    if (!ledger_.FindWorker(worker)->draining()) {
      commands.emplace_back(store::command::Drain{worker});
    } else if (ledger_.LeasesOf(worker).empty() || !any_heir || now - exit.began > kDrainTimeout) {
      exit.duty = v1::DUTY_FINISH;
    }
  }
}

bool Exits::IsReplacingAny() const {
  return std::ranges::any_of(
      exits_, [](const auto& entry) { return entry.second.duty == v1::DUTY_RESTART; });
}

v1::Duty Exits::DutyOf(WorkerId worker) const {
  const auto found = exits_.find(worker);
  return found == exits_.end() ? v1::DUTY_SIMULATE : found->second.duty;
}

}  // namespace tessera::orchestrator
