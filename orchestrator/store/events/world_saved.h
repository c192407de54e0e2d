// The rule for when a save emits `games.world.saved`.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/time.h"
#include "orchestrator/store/sql/database.h"
#include "tessera/v1/ledger.pb.h"

namespace tessera::store {

struct SaveFacts {
  std::string_view world;
  std::uint64_t entities_written = 0;
  std::uint64_t players_written = 0;
  // The world has stopped, and this is its last save.
  bool shutdown = false;
  WallTime now;
  // The least time between two checkpoint events.
  Duration interval{};
};

// Call within the save's Write. Adds the save to `period`, appends an event if one is due, prunes
// old events, and returns whether it emitted.
//
// The caller stores `period` in the same transaction and discards it on rollback. A new world's
// period starts with `since_unix_ms` set to the present.
absl::StatusOr<bool> RecordSave(Database& database, v1::SavePeriod& period, const SaveFacts& facts);

}  // namespace tessera::store
