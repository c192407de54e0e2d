#include "cli/render.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "cli/table.h"
#include "common/planning_json.h"

namespace tessera::cli {

std::string Counted(std::uint64_t count, const std::string& noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string Percent(double share) { return absl::StrFormat("%.0f%%", share * 100); }

std::string TimeText(std::int64_t unix_ms) {
  const absl::TimeZone zone = absl::LocalTimeZone();
  const absl::Time time = absl::FromUnixMillis(unix_ms);
  const bool today = absl::ToCivilDay(time, zone) == absl::ToCivilDay(absl::Now(), zone);
  return absl::FormatTime(today ? "%H:%M:%S" : "%Y-%m-%d %H:%M:%S", time, zone);
}

std::string AgeText(double seconds) {
  const absl::Duration age = absl::Seconds(std::max(seconds, 0.0));
  if (age < absl::Minutes(2)) return absl::StrCat(absl::ToInt64Seconds(age), " s");
  if (age < absl::Hours(2)) return absl::StrCat(absl::ToInt64Minutes(age), " min");
  if (age < absl::Hours(48)) return absl::StrCat(absl::ToInt64Hours(age), " h");
  return absl::StrCat(age / absl::Hours(24), " days");
}

std::string NameOf(const std::string& id, const ContainerNames& names) {
  const auto found = names.find(id);
  return found == names.end() ? id : found->second;
}

std::string NameOfLease(const v1::LeaseState& lease, const ContainerNames& names) {
  if (lease.name().empty() || !lease.whole().empty()) return NameOf(lease.container(), names);
  return absl::StrCat(lease.scope(), lease.scope().empty() ? "" : "/", lease.name());
}

std::string NamesText(const Ids& ids, const ContainerNames& names) {
  constexpr int kMostShown = 20;
  std::vector<std::string> shown;
  for (int i = 0; i < std::min(ids.size(), kMostShown); ++i) shown.push_back(NameOf(ids[i], names));
  std::string list = absl::StrJoin(shown, ", ");
  if (ids.size() <= kMostShown) return list;
  return absl::StrCat(list, " and ", ids.size() - kMostShown, " more");
}

std::string ScalingText(const v1::ScalingState& scaling, const std::optional<WorkerRange>& range,
                        const ContainerNames& names, std::size_t width) {
  std::string desired = Counted(scaling.desired_workers(), "worker");
  if (scaling.by_hand()) {
    absl::StrAppend(&desired, ", set by hand; the load calls for ", scaling.advised_workers());
  }
  std::string text = Fact("Desired", desired, width);
  if (range) {
    text += Fact("Autoscale",
                 absl::StrCat(range->least, " to ", Counted(range->most, "worker"),
                              scaling.by_hand() ? ", again after `tessera scale auto`" : ""),
                 width);
  }
  if (!scaling.has_blocker()) return text;
  const v1::ScalingBlocker& blocker = scaling.blocker();
  return text +
         Fact("Blocked",
              absl::StrFormat("more workers would not help %s, at %s of one in %s: %s",
                              NameOf(blocker.container(), names), Percent(blocker.utilization()),
                              blocker.dominant(), blocker.reason()),
              width);
}

std::string MovesText(const Moves& moves, const ContainerNames& names, std::size_t width) {
  Table table({{"MOVING"}, {"FROM"}, {"TO"}, {.heading = "STAGE", .spare = true}, {"REASON"}});
  for (const v1::MoveState& move : moves) {
    table.AddRow(
        {NameOf(move.container(), names), move.from(), move.to(), move.stage(), move.reason()});
  }
  return table.Text(width);
}

std::string HoldsText(const Holds& holds, const ContainerNames& names, std::size_t width) {
  Table table({{"HELD"}, {"BY"}, {"FOR", Table::Align::kRight}});
  for (const v1::HoldState& hold : holds) {
    table.AddRow({NameOf(hold.container(), names),
                  hold.worker().empty() ? "an operator" : hold.worker(),
                  absl::StrFormat("%.1f s", hold.seconds())});
  }
  return table.Text(width);
}

std::string ShutPortalsText(const ShutPortals& portals, const ContainerNames& names,
                            std::size_t width) {
  std::string text;
  for (const v1::ShutPortal& portal : portals) {
    std::vector<std::string> pins;
    for (const v1::PinState& pin : portal.pins()) {
      pins.push_back(absl::StrCat(NameOf(pin.container(), names), " is pinned to ", pin.worker()));
    }
    text +=
        Fact("Shut portal",
             absl::StrCat(portal.portal(), " of entity ", portal.holder(), " cannot open while ",
                          absl::StrJoin(pins, " and "), "; end one of those pins"),
             width);
  }
  return text;
}

void WriteHold(const v1::HoldState& hold, JsonWriter& json) {
  json.BeginObject();
  json.Key("container").String(hold.container());
  json.Key("seconds").Number(hold.seconds(), 1);
  json.Key("worker").String(hold.worker());
  json.EndObject();
}

void WriteMove(const v1::MoveState& move, JsonWriter& json) {
  json.BeginObject();
  json.Key("container").String(move.container());
  json.Key("from").String(move.from());
  json.Key("to").String(move.to());
  json.Key("stage").String(move.stage());
  json.Key("reason").String(move.reason());
  json.EndObject();
}

void WriteShutPortal(const v1::ShutPortal& portal, JsonWriter& json) {
  json.BeginObject().Key("portal").String(portal.portal());
  json.Key("holder").String(absl::StrCat(portal.holder()));
  WriteArray(portal.pins(), WritePin, json.Key("pins"));
  json.EndObject();
}

void WriteNamesKey(const ContainerNames& names, JsonWriter& json) {
  if (names.empty()) return;
  json.Key("names").BeginObject();
  // Protobuf's map has another order each time.
  for (const auto& [id, name] : std::map<std::string, std::string>(names.begin(), names.end())) {
    json.Key(id).String(name);
  }
  json.EndObject();
}

void WriteAutoscaleKey(const std::optional<WorkerRange>& range, JsonWriter& json) {
  if (!range) return;
  json.Key("autoscale").BeginObject();
  json.Key("min").Integer(range->least).Key("max").Integer(range->most).EndObject();
}

std::uint64_t DormantEntities(const v1::GetStateResponse& state) {
  std::uint64_t dormant = 0;
  for (const v1::WorkerState& worker : state.workers()) dormant += worker.dormant();
  return dormant;
}

}  // namespace tessera::cli
