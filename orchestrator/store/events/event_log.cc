#include "orchestrator/store/events/event_log.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "common/status.h"

namespace tessera::store {
namespace {

absl::Status CheckCursor(Database& database, std::uint64_t cursor) {
  TESSERA_ASSIGN_OR_RETURN(const std::uint64_t issued,
                           database.QueryInteger("SELECT issued FROM event_counter"));
  if (cursor > issued) {
    return absl::OutOfRangeError(
        absl::StrCat("this world has not issued cursor ", cursor, ": its latest is ", issued,
                     ". The cursor may be from another world, or from before a restore"));
  }
  TESSERA_ASSIGN_OR_RETURN(const std::uint64_t oldest,
                           database.QueryInteger("SELECT MIN(id) FROM events"));
  const std::uint64_t last_expired = oldest == 0 ? issued : oldest - 1;
  if (cursor < last_expired) {
    return absl::OutOfRangeError(
        absl::StrCat("cursor ", cursor, " has expired: events are kept for ",
                     kEventRetention.count(), " days, and those up to ", last_expired,
                     " are gone. Read without a cursor to start at the oldest one kept"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Event>> ReadEvents(Database& database,
                                              std::optional<std::uint64_t> after,
                                              std::uint32_t limit) {
  std::vector<Event> events;
  const auto collect = [&](const Row& row) {
    events.push_back({static_cast<std::uint64_t>(row.Integer(0)), std::string(row.Data(1))});
    return absl::OkStatus();
  };
  TESSERA_RETURN_IF_ERROR(database.Read([&] {
    if (after.has_value()) TESSERA_RETURN_IF_ERROR(CheckCursor(database, *after));
    return database.Query("SELECT id, envelope FROM events WHERE id > $1 ORDER BY id LIMIT $2",
                          {static_cast<std::int64_t>(after.value_or(0)), std::int64_t{limit}},
                          collect);
  }));
  return events;
}

absl::Status AppendEvent(Database& database, std::string_view envelope, WallTime now) {
  TESSERA_ASSIGN_OR_RETURN(
      const std::int64_t cursor,
      database.QueryInteger("INSERT INTO event_counter VALUES (1, 1) ON CONFLICT (id)"
                            " DO UPDATE SET issued = event_counter.issued + 1 RETURNING issued"));
  return database.Execute("INSERT INTO events VALUES ($1, $2, $3)",
                          {cursor, ToUnixMs(now), envelope});
}

absl::Status PruneEvents(Database& database, WallTime now) {
  // Only a prefix goes, so that the log has no holes whatever the clock has done: up to the last
  // old event before the first recent one. An event dated in the future is neither.
  return database.Execute(
      "DELETE FROM events WHERE id <= ("
      " SELECT MAX(id) FROM events WHERE created_unix_ms < $1 AND id < COALESCE("
      "  (SELECT MIN(id) FROM events WHERE created_unix_ms BETWEEN $1 AND $2), $3))",
      {ToUnixMs(now - kEventRetention), ToUnixMs(now), std::numeric_limits<std::int64_t>::max()});
}

}  // namespace tessera::store
