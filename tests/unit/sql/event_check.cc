#include "tests/unit/sql/event_check.h"

#include <rapidjson/document.h>
#include <regex.h>

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace tessera::store {
namespace {

constexpr const char* kUlid = "[0-9A-HJKMNP-TV-Z]{26}";
constexpr const char* kSlug = "[a-z][a-z0-9-]{1,39}";
constexpr const char* kDateTime =
    "[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2})";

bool Matches(const std::string& text, const std::string& pattern) {
  regex_t compiled;
  if (regcomp(&compiled, ("^(" + pattern + ")$").c_str(), REG_EXTENDED) != 0) return false;
  regmatch_t match;
  const bool matches =
      regexec(&compiled, text.c_str(), 1, &match, 0) == 0 && match.rm_eo == std::ssize(text);
  regfree(&compiled);
  return matches;
}

// Reads the keys of one object, and keeps the first complaint in a status that it shares.
class Fields {
 public:
  Fields(const rapidjson::Value& value, absl::Status& status) : value_(value), status_(status) {}

  bool Has(const char* key) const { return value_.IsObject() && value_.HasMember(key); }

  void Require(bool holds, const std::string& key, const std::string& rule) {
    if (!holds) status_.Update(absl::InvalidArgumentError(absl::StrCat(key, " must be ", rule)));
  }

  std::string Text(const char* key) {
    const rapidjson::Value& value = Take(key);
    Require(value.IsString(), key, "a string");
    return value.IsString() ? std::string(value.GetString(), value.GetStringLength()) : "";
  }

  std::string Text(const char* key, const std::string& pattern) {
    std::string text = Text(key);
    Require(Matches(text, pattern), key, pattern);
    return text;
  }

  std::string DateTime(const char* key) {
    std::string text = Text(key, kDateTime);
    absl::Time time;
    Require(absl::ParseTime(absl::RFC3339_full, text, &time, nullptr), key, "a real time");
    return text;
  }

  std::uint64_t Count(const char* key) {
    const rapidjson::Value& value = Take(key);
    Require(value.IsUint64(), key, "an integer of at least 0");
    return value.IsUint64() ? value.GetUint64() : 0;
  }

  Fields Object(const char* key) {
    const rapidjson::Value& value = Take(key);
    Require(value.IsObject(), key, "an object");
    return {value, status_};
  }

  void RefuseOtherKeys() {
    if (!value_.IsObject()) return;
    for (const auto& member : value_.GetObject()) {
      const std::string key = member.name.GetString();
      Require(taken_.erase(key) == 1, key, "a known key, given once");
    }
  }

 private:
  const rapidjson::Value& Take(const char* key) {
    static const rapidjson::Value absent;
    taken_.insert(key);
    return Has(key) ? value_[key] : absent;
  }

  const rapidjson::Value& value_;
  absl::Status& status_;
  std::set<std::string> taken_;
};

std::string IdPattern(const std::string& actor_type) {
  if (actor_type == "service" || actor_type == "system") return kSlug;
  if (actor_type == "user") return absl::StrCat("usr_", kUlid);
  if (actor_type == "guest") return absl::StrCat("gst_", kUlid);
  if (actor_type == "agent") return absl::StrCat("agt_", kUlid);
  return absl::StrCat(actor_type == "app" ? "app_" : "mod_", kUlid);
}

void CheckActor(Fields actor) {
  actor.Text("id", IdPattern(actor.Text("type", "service|system|user|guest|app|mod|agent")));
  actor.RefuseOtherKeys();
}

void CheckSubject(Fields subject, const std::string& world) {
  subject.Text("type", "world");
  subject.Require(subject.Text("id") == world, "id", "the payload's world");
  if (subject.Has("revision")) subject.Count("revision");
  subject.RefuseOtherKeys();
}

WorldSavedEvent CheckPayload(Fields payload) {
  WorldSavedEvent event;
  event.world = payload.Text("world");
  event.reason = payload.Text("reason", "checkpoint|shutdown");
  event.entities_written = payload.Count("entities_written");
  event.players_written = payload.Count("players_written");
  event.since = payload.DateTime("since");
  payload.RefuseOtherKeys();
  return event;
}

}  // namespace

absl::StatusOr<WorldSavedEvent> CheckWorldSaved(std::string_view json) {
  rapidjson::Document document;
  document.Parse<rapidjson::kParseValidateEncodingFlag>(std::string(json).c_str());
  if (document.HasParseError()) return absl::InvalidArgumentError("the event is not JSON");

  absl::Status status;
  Fields envelope(document, status);
  WorldSavedEvent event = CheckPayload(envelope.Object("payload"));
  event.event_id = envelope.Text("event_id", absl::StrCat("evt_", kUlid));
  event.timestamp = envelope.DateTime("timestamp");
  envelope.Text("event_type", "games[.]world[.]saved");
  envelope.Require(envelope.Count("version") == 1, "version", "1");
  envelope.Text("source", "games");
  envelope.Text("priority", "low");
  if (envelope.Has("visibility")) envelope.Text("visibility", "internal");
  if (envelope.Has("trace_id")) envelope.Text("trace_id", "[0-9a-f]{32}");
  if (envelope.Has("on_behalf_of")) CheckActor(envelope.Object("on_behalf_of"));
  CheckActor(envelope.Object("actor"));
  CheckSubject(envelope.Object("subject"), event.world);
  envelope.RefuseOtherKeys();
  if (!status.ok()) return status;
  return event;
}

}  // namespace tessera::store
