#include "orchestrator/leases/moves.h"

#include <algorithm>
#include <utility>

namespace tessera::orchestrator {
namespace {

diagnostics::Event MoveEvent(Epoch epoch, const Moves::Move& move, diagnostics::Stage stage,
                             diagnostics::Outcome outcome, Instant now) {
  return {.channel = diagnostics::Channel::kMove,
          .stage = stage,
          .outcome = outcome,
          .correlation = diagnostics::Correlation::OfMove(epoch),
          .subject = diagnostics::Subject::Worker(move.heir),
          .elapsed = now - move.reserved_at};
}

}  // namespace

void Moves::Explain(ContainerKey container, std::string reason) {
  reasons_[container] = std::move(reason);
}

void Moves::OnLeaseChanged(Epoch epoch, Instant now) {
  const v1::LeaseRecord* lease = ledger_.FindLease(epoch);
  if (lease == nullptr || !store::IsReservation(*lease)) {
    End(epoch, /*completed=*/lease != nullptr, now);
    return;
  }
  const auto [entry, is_new] = moves_.try_emplace(epoch);
  Move& move = entry->second;
  if (is_new) {
    ++counts_.started;
    move.container = ContainerKey{lease->container()};
    const auto reason = reasons_.extract(move.container);
    move.reason = reason ? reason.mapped() : "begun by an earlier orchestrator";
    move.heir = WorkerId{lease->worker()};
    move.reserved_at = now;
    recorder_.Record(
        MoveEvent(epoch, move, diagnostics::Stage::kReserved, diagnostics::Outcome::kPending, now),
        now);
  }
  if (std::exchange(move.stage, lease->stage()) != lease->stage() || is_new) move.stage_began = now;
}

void Moves::End(Epoch epoch, bool completed, Instant now) {
  const auto ended = moves_.extract(epoch);
  if (!ended) return;
  ++(completed ? counts_.completed : counts_.abandoned);
  diagnostics::Event event = MoveEvent(epoch, ended.mapped(), diagnostics::Stage::kEnded,
                                       diagnostics::Outcome::kExecuted, now);
  if (completed) return recorder_.Record(event, now);
  const bool was_preparing = ended.mapped().stage == v1::LEASE_STAGE_PREPARING;
  event.outcome = diagnostics::Outcome::kCancelled;
  event.reason = was_preparing ? diagnostics::Reason::kCalledOff : diagnostics::Reason::kFenced;
  recorder_.Warn(event, now);
}

void Moves::OnPrepared(WorkerId worker, Epoch epoch, Instant now) {
  const auto found = moves_.find(epoch);
  if (found == moves_.end() || found->second.heir != worker) return;
  found->second.prepared = true;
  recorder_.Record(MoveEvent(epoch, found->second, diagnostics::Stage::kPrepared,
                             diagnostics::Outcome::kAccepted, now),
                   now);
}

void Moves::AddNextSteps(Instant now, IsWanted is_wanted,
                         std::vector<store::Command>& commands) const {
  for (const auto& [epoch, move] : moves_) {
    if (move.stage != v1::LEASE_STAGE_PREPARING) continue;
    const bool overdue = !move.prepared && now - move.stage_began > stage_timeout_;
    if (overdue || !is_wanted(*ledger_.FindLease(epoch))) {
      commands.emplace_back(store::command::CallOff{epoch});
    } else if (move.prepared) {
      commands.emplace_back(store::command::Transfer{epoch});
    }
  }
}

planner::Assignment Moves::AssignmentOf(Epoch epoch) const {
  const Move& move = moves_.at(epoch);
  const v1::LeaseRecord& reservation = *ledger_.FindLease(epoch);
  return {move.container, WorkerId{reservation.from_worker()}, WorkerId{reservation.worker()},
          move.reason};
}

std::vector<WorkerId> Moves::FindOverdue(Instant now, Duration store_well_for) const {
  std::vector<WorkerId> workers;
  for (const auto& [epoch, move] : moves_) {
    if (move.stage == v1::LEASE_STAGE_TRANSFERRING &&
        std::min(now - move.stage_began, store_well_for) > stage_timeout_) {
      workers.push_back(WorkerId{ledger_.FindLease(epoch)->worker()});
    }
  }
  return workers;
}

}  // namespace tessera::orchestrator
