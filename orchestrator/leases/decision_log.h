// The planner's recent decisions, with their reasons and what came of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "common/time.h"
#include "orchestrator/planner/plan.h"

namespace tessera::orchestrator {

class DecisionLog {
 public:
  static constexpr std::size_t kMaxEntries = 1024;
  static constexpr std::string_view kMoving = "moving";

  // As the message Decision. The views are of literals.
  struct Entry {
    std::string_view kind;
    std::optional<ContainerKey> container;
    std::string from;
    std::string to;
    WorkerId destination = kNoWorker;
    std::string reason;
    std::string_view outcome;
    std::size_t containers = 0;
    std::uint64_t sequence = 0;
    Instant time;
  };

  void Add(Entry entry, Instant now);

  // After a pass that moved nothing. A reason makes an entry once it has held for a few passes,
  // unless it was the last to make one and nothing has been moved since.
  void NoteRest(const std::string& reason, Instant now);

  // Gives the moves that have ended their outcomes.
  void Settle(absl::FunctionRef<planner::Placement(ContainerKey)> placement_of, Instant now);

  // Oldest first.
  const std::deque<Entry>& entries() const { return entries_; }

 private:
  std::deque<Entry> entries_;
  std::uint64_t last_sequence_ = 0;
  std::string rest_reason_;
  std::uint64_t rest_passes_ = 0;
  std::string logged_rest_reason_;
};

}  // namespace tessera::orchestrator
