// The stored events, in commit order.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/time.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::store {

inline constexpr std::chrono::days kEventRetention{7};

struct Event {
  // Counts from 1 without gaps, and is never reused.
  std::uint64_t cursor = 0;
  std::string envelope;
};

// Up to `limit` events after the cursor, or from the oldest one kept, in a Read of its own.
// OUT_OF_RANGE if events after the cursor have expired, or if it has not been issued.
absl::StatusOr<std::vector<Event>> ReadEvents(Database& database,
                                              std::optional<std::uint64_t> after,
                                              std::uint32_t limit);

// These run within the caller's Write.
absl::Status AppendEvent(Database& database, std::string_view envelope, WallTime now);
absl::Status PruneEvents(Database& database, WallTime now);

}  // namespace tessera::store
