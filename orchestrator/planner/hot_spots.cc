#include "orchestrator/planner/hot_spots.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_format.h"

namespace tessera::planner {
namespace {

double LoadOf(std::span<const Index> containers, const Loads& loads) {
  double load = 0;
  for (const Index container : containers) load += loads.MeasuredLoadOf(container);
  return load;
}

HotSpot Describe(std::span<const Index> members, const Survey& survey, const Loads& loads,
                 std::string cause, const std::string& what) {
  std::vector<Index> containers(members.begin(), members.end());
  std::ranges::sort(containers, {}, [&](Index container) {
    return std::pair(-loads.MeasuredLoadOf(container), container);
  });
  HotSpot spot{.utilization = LoadOf(containers, loads), .cause = std::move(cause)};
  spot.reason = absl::StrFormat("%s: %.0f%% of a worker's capacity", what, 100 * spot.utilization);
  for (const Index container : containers) {
    spot.containers.push_back(
        survey.problem.geometry.IdOf(survey.fleet.placements[container].container));
  }
  const Slot owner = SlotOf(survey.fleet, survey.fleet.placements[containers.front()].owner);
  if (owner != kNoSlot) spot.worker = survey.fleet.workers[owner].name;
  return spot;
}

}  // namespace

std::vector<HotSpot> FindHotSpots(const Survey& survey, const Loads& loads, double limit) {
  std::vector<HotSpot> spots;
  if (limit <= 0) return spots;
  std::map<Slot, std::vector<Index>> held_by_owner;
  for (std::size_t set = 0; set < survey.sets.size(); ++set) {
    const std::span<const Index> members = survey.sets.MembersOf(set);
    const auto is_held = [&](Index member) { return survey.held[member]; };
    if (LoadOf(members, loads) < limit) {
      if (std::ranges::none_of(members, is_held)) continue;
      for (const Index member : members) {
        held_by_owner[survey.problem.owners[member]].push_back(member);
      }
    } else if (members.size() == 1) {
      spots.push_back(Describe(members, survey, loads, "no-boundary", "one container"));
    } else {
      const std::string group = survey.sets.NameOf(set);
      spots.push_back(
          Describe(members, survey, loads, "cohesion-group", "containers bound by " + group));
      spots.back().group = group;
    }
  }
  for (const auto& [owner, held] : held_by_owner) {
    if (owner == kNoSlot || LoadOf(held, loads) < limit) continue;
    spots.push_back(Describe(held, survey, loads, "held", "held containers"));
  }
  return spots;
}

void WriteSaturated(JsonWriter& json, std::span<const HotSpot> hot_spots) {
  json.BeginArray();
  for (const HotSpot& spot : hot_spots) {
    json.BeginObject();
    json.Key("container").String(spot.containers.front());
    json.Key("scope").String(spot.scope);
    json.Key("worker").String(spot.worker);
    json.Key("utilization").Number(spot.utilization);
    json.Key("cause").String(spot.cause);
    json.Key("reason").String(spot.reason);
    json.Key("containers").Strings(spot.containers);
    json.EndObject();
  }
  json.EndArray();
}

void WriteUnsplittable(JsonWriter& json, std::span<const HotSpot> hot_spots, double limit) {
  json.BeginArray();
  for (const HotSpot& spot : hot_spots) {
    if (spot.group.empty()) continue;
    json.BeginObject();
    json.Key("group").String(spot.group);
    json.Key("utilization").Number(spot.utilization);
    json.Key("limit").Number(limit);
    json.Key("containers").Strings(spot.containers);
    json.Key("reason").String(spot.reason);
    json.EndObject();
  }
  json.EndArray();
}

}  // namespace tessera::planner
