#include "orchestrator/store/events/world_saved.h"

#include <algorithm>
#include <limits>
#include <string>

#include "absl/random/random.h"
#include "absl/time/time.h"
#include "common/json.h"
#include "common/status.h"
#include "orchestrator/store/events/event_log.h"

namespace tessera::store {
namespace {

// Totals stop at what a consumer's signed 64-bit integer can hold.
std::uint64_t AddCounts(std::uint64_t total, std::uint64_t count) {
  constexpr std::uint64_t kMost = std::numeric_limits<std::int64_t>::max();
  return std::min(std::min(total, kMost) + std::min(count, kMost), kMost);
}

// Ten digits of time and sixteen random ones, in Crockford's base 32.
std::string NewUlid(std::int64_t unix_ms) {
  constexpr std::string_view kDigits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
  std::string ulid;
  for (int shift = 45; shift >= 0; shift -= 5) ulid += kDigits[(unix_ms >> shift) & 31];
  absl::BitGen random;
  for (int digit = 0; digit < 16; ++digit) ulid += kDigits[absl::Uniform(random, 0U, 32U)];
  return ulid;
}

std::string Timestamp(std::int64_t unix_ms) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromUnixMillis(unix_ms),
                          absl::UTCTimeZone());
}

void WriteReference(JsonWriter& json, std::string_view type, std::string_view id) {
  json.BeginObject().Key("type").String(type).Key("id").String(id).EndObject();
}

std::string Envelope(const v1::SavePeriod& period, const SaveFacts& facts) {
  const std::int64_t now_ms = ToUnixMs(facts.now);
  JsonWriter json;
  json.BeginObject();
  json.Key("event_id").String("evt_" + NewUlid(now_ms));
  json.Key("event_type").String("games.world.saved");
  json.Key("version").Integer(1);
  json.Key("source").String("games");
  WriteReference(json.Key("actor"), "service", "games");
  json.Key("timestamp").String(Timestamp(now_ms));
  json.Key("priority").String("low");
  json.Key("visibility").String("internal");
  WriteReference(json.Key("subject"), "world", facts.world);
  json.Key("payload").BeginObject();
  json.Key("world").String(facts.world);
  json.Key("reason").String(facts.shutdown ? "shutdown" : "checkpoint");
  json.Key("entities_written").Integer(period.entities_written());
  json.Key("players_written").Integer(period.players_written());
  json.Key("since").String(Timestamp(period.since_unix_ms()));
  json.EndObject();
  return json.EndObject().Take();
}

bool IsDue(const v1::SavePeriod& period, const SaveFacts& facts) {
  if (facts.shutdown) return true;
  const bool written = period.entities_written() > 0 || period.players_written() > 0;
  return written && facts.now - FromUnixMs(period.since_unix_ms()) >= facts.interval;
}

}  // namespace

absl::StatusOr<bool> RecordSave(Database& database, v1::SavePeriod& period,
                                const SaveFacts& facts) {
  const std::int64_t now_ms = ToUnixMs(facts.now);
  v1::SavePeriod next;
  next.set_entities_written(AddCounts(period.entities_written(), facts.entities_written));
  next.set_players_written(AddCounts(period.players_written(), facts.players_written));
  // If the clock has stepped back, wait one interval from now, not until it has caught up.
  next.set_since_unix_ms(std::min(period.since_unix_ms(), now_ms));

  const bool due = IsDue(next, facts);
  if (due) {
    TESSERA_RETURN_IF_ERROR(AppendEvent(database, Envelope(next, facts), facts.now));
    next.Clear();
    next.set_since_unix_ms(now_ms);
  }
  TESSERA_RETURN_IF_ERROR(PruneEvents(database, facts.now));
  period = next;
  return due;
}

}  // namespace tessera::store
