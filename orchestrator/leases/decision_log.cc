#include "orchestrator/leases/decision_log.h"

#include <chrono>
#include <utility>

namespace tessera::orchestrator {
namespace {

constexpr std::uint64_t kPassesForRest = 3;
// A move is in the ledger only once the store has committed it.
constexpr Duration kReservationTime = std::chrono::seconds(2);

}  // namespace

void DecisionLog::Add(Entry entry, Instant now) {
  if (entry.kind == "move") {
    rest_passes_ = 0;
    logged_rest_reason_.clear();
  }
  entry.sequence = ++last_sequence_;
  entry.time = now;
  if (entries_.size() == kMaxEntries) entries_.pop_front();
  entries_.push_back(std::move(entry));
}

void DecisionLog::NoteRest(const std::string& reason, Instant now) {
  if (std::exchange(rest_reason_, reason) != reason) rest_passes_ = 0;
  if (++rest_passes_ != kPassesForRest || reason == logged_rest_reason_) return;
  logged_rest_reason_ = reason;
  Add({.kind = "rest", .reason = reason}, now);
}

void DecisionLog::Settle(absl::FunctionRef<planner::Placement(ContainerKey)> placement_of,
                         Instant now) {
  for (Entry& entry : entries_) {
    if (entry.outcome != kMoving || !entry.container) continue;
    const planner::Placement placement = placement_of(*entry.container);
    if (placement.owner == entry.destination) {
      if (!placement.moving) entry.outcome = "done";
    } else if (now - entry.time > kReservationTime) {
      entry.outcome = "called off";
    }
  }
}

}  // namespace tessera::orchestrator
