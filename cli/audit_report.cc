#include "cli/audit_report.h"

#include <rapidjson/document.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/geometry/container_id.h"
#include "common/json.h"

namespace tessera::cli {
namespace {

// Sorts `ids` and takes the repeats out, which it appends to `repeats`.
void SortAndSetAside(std::vector<EntityId>& ids, std::vector<EntityId>& repeats) {
  std::ranges::sort(ids);
  for (std::size_t i = 1; i < ids.size(); ++i) {
    if (ids[i] == ids[i - 1]) repeats.push_back(ids[i]);
  }
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

bool HasText(const rapidjson::Value& entity, const char* key) {
  return entity.IsObject() && entity.HasMember(key) && entity[key].IsString();
}

void AppendIdLines(const char* label, const std::vector<EntityId>& ids, std::string& text) {
  for (const EntityId id : ids) absl::StrAppend(&text, label, " ", Raw(id), "\n");
}

// As strings, since JSON's numbers lose the low bits of a 64-bit id.
void WriteIds(const std::vector<EntityId>& ids, JsonWriter& json) {
  json.BeginArray();
  for (const EntityId id : ids) json.String(absl::StrCat(Raw(id)));
  json.EndArray();
}

}  // namespace

absl::Status AppendExportedIds(const std::string& lines, SavedIds& ids) {
  for (const absl::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    rapidjson::Document entity;
    entity.Parse<rapidjson::kParseIterativeFlag>(line.data(), line.size());
    std::uint64_t id = 0;
    if (!HasText(entity, "id") || !absl::SimpleAtoi(entity["id"].GetString(), &id)) {
      return absl::DataLossError("the save export has a line without an entity id");
    }
    ids[HasText(entity, "container") ? entity["container"].GetString() : ""].push_back(
        EntityId{id});
  }
  return absl::OkStatus();
}

void Excuse(const SavedIds& saved, const v1::GetStateResponse& first,
            const v1::GetStateResponse& last, AuditReport& report) {
  std::set<std::uint64_t> active_at_first;
  for (const v1::LeaseState& lease : first.leases()) {
    if (lease.state() == "active") active_at_first.insert(lease.epoch());
  }
  std::set<std::string> steady;
  for (const v1::LeaseState& lease : last.leases()) {
    if (active_at_first.contains(lease.epoch())) steady.insert(lease.container());
  }
  std::vector<EntityId> excused;
  for (const auto& [container, ids] : saved) {
    const bool quarantined = std::ranges::count(first.quarantined(), container) > 0;
    if (quarantined || (KeyFromId(container) && !steady.contains(container))) {
      excused.insert(excused.end(), ids.begin(), ids.end());
    }
  }
  std::ranges::sort(excused);
  std::erase_if(report.missing,
                [&](EntityId id) { return std::ranges::binary_search(excused, id); });
}

std::vector<EntityId> AllOf(const SavedIds& saved) {
  std::vector<EntityId> all;
  for (const auto& [container, ids] : saved) all.insert(all.end(), ids.begin(), ids.end());
  return all;
}

AuditReport Reconcile(std::vector<EntityId> saved_before, const v1::TakeCensusResponse& census,
                      std::vector<EntityId> saved_after) {
  AuditReport report{.tick = Tick{census.tick()}};
  for (const std::uint64_t id : census.ids()) report.live.push_back(EntityId{id});
  for (const std::uint64_t id : census.doubled()) report.doubled.push_back(EntityId{id});

  SortAndSetAside(saved_before, report.doubled);
  SortAndSetAside(saved_after, report.doubled);
  std::vector<EntityId> found_again;
  SortAndSetAside(report.doubled, found_again);
  report.saved = saved_after.size();

  std::vector<EntityId> saved_throughout;
  std::ranges::set_intersection(saved_before, saved_after, std::back_inserter(saved_throughout));
  std::ranges::set_difference(saved_throughout, report.live, std::back_inserter(report.missing));
  return report;
}

std::string AuditText(const AuditReport& report, bool with_live_ids) {
  std::string text;
  if (with_live_ids) AppendIdLines("live", report.live, text);
  AppendIdLines("doubled", report.doubled, text);
  AppendIdLines("missing", report.missing, text);
  absl::StrAppendFormat(&text, "At tick %d: %d live, %d saved, %d doubled, %d missing.\n",
                        Raw(report.tick), report.live.size(), report.saved, report.doubled.size(),
                        report.missing.size());
  if (report.dormant > 0) {
    absl::StrAppendFormat(&text, "Dormant: %d of the live, which the game cannot read.\n",
                          report.dormant);
  }
  return text;
}

std::string AuditJson(const AuditReport& report, bool with_live_ids) {
  JsonWriter json;
  json.BeginObject();
  json.Key("ok").Bool(report.clean());
  json.Key("tick").Integer(Raw(report.tick));
  json.Key("live").Integer(report.live.size());
  json.Key("saved").Integer(report.saved);
  json.Key("dormant").Integer(report.dormant);
  WriteIds(report.doubled, json.Key("doubled"));
  WriteIds(report.missing, json.Key("missing"));
  if (with_live_ids) WriteIds(report.live, json.Key("ids"));
  return json.EndObject().EndLine().Take();
}

}  // namespace tessera::cli
