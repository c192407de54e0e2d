#include "orchestrator/telemetry/holds.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "tessera/limits.h"

namespace tessera::telemetry {
namespace {

constexpr std::string_view kOperator;

}  // namespace

void HoldTable::SetWorkerHolds(std::string_view worker, std::span<const HoldRow> rows,
                               Instant now) {
  by_holder_.erase(std::string(worker));
  if (rows.empty()) return;
  Deadlines& deadlines = by_holder_[std::string(worker)];
  for (const HoldRow& row : rows) {
    deadlines[row.container] = now + FromSeconds(std::min(row.seconds, kMaxHoldSeconds));
  }
}

bool HoldTable::HasHolds(std::string_view worker) const {
  return by_holder_.contains(std::string(worker));
}

void HoldTable::SetOperatorHold(std::string_view container, Instant deadline) {
  by_holder_[std::string(kOperator)][std::string(container)] = deadline;
}

void HoldTable::ClearOperatorHold(std::string_view container) {
  by_holder_[std::string(kOperator)].erase(std::string(container));
}

void HoldTable::Expire(Instant now) {
  for (auto& [holder, deadlines] : by_holder_) {
    absl::erase_if(deadlines, [now](const auto& hold) { return hold.second <= now; });
  }
  absl::erase_if(by_holder_, [](const auto& holder) { return holder.second.empty(); });
}

std::vector<Hold> HoldTable::Live(Instant now) const {
  std::vector<Hold> holds;
  for (const auto& [holder, deadlines] : by_holder_) {
    for (const auto& [container, deadline] : deadlines) {
      if (deadline > now) holds.push_back({container, holder, deadline});
    }
  }
  // The deadlines are swapped, to put the latest first.
  std::ranges::sort(holds, [](const Hold& a, const Hold& b) {
    return std::tie(a.container, b.deadline, a.worker) <
           std::tie(b.container, a.deadline, b.worker);
  });
  const auto outlasted = std::ranges::unique(holds, {}, &Hold::container);
  holds.erase(outlasted.begin(), outlasted.end());
  return holds;
}

std::vector<Hold> HoldTable::On(std::string_view container, Instant now) const {
  const std::string id(container);
  std::vector<Hold> holds;
  for (const auto& [holder, deadlines] : by_holder_) {
    const auto hold = deadlines.find(id);
    if (hold != deadlines.end() && hold->second > now) holds.push_back({id, holder, hold->second});
  }
  return holds;
}

}  // namespace tessera::telemetry
