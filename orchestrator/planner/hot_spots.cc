#include "orchestrator/planner/hot_spots.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_format.h"

namespace tessera::planner {
namespace {

double LoadOf(std::span<const ContainerKey> containers, const Loads& loads) {
  double load = 0;
  for (const ContainerKey container : containers) load += loads.MeasuredLoadOf(container);
  return load;
}

HotSpot Describe(std::span<const ContainerKey> members, const Survey& survey, const Loads& loads,
                 std::string cause, const std::string& what) {
  std::vector<ContainerKey> containers(members.begin(), members.end());
  std::ranges::sort(containers, {}, [&](ContainerKey container) {
    return std::pair(-loads.MeasuredLoadOf(container), container);
  });
  HotSpot spot{.utilization = LoadOf(containers, loads), .cause = std::move(cause)};
  spot.reason = absl::StrFormat("%s: %.0f%% of a worker's capacity", what, 100 * spot.utilization);
  for (const ContainerKey container : containers) {
    spot.containers.push_back(survey.problem.geometry.IdOf(container));
  }
  const Slot owner = SlotOf(survey.fleet, survey.fleet.placements[Raw(containers.front())].owner);
  if (owner != kNoSlot) spot.worker = survey.fleet.workers[owner].name;
  return spot;
}

}  // namespace

std::vector<HotSpot> FindHotSpots(const Survey& survey, const Loads& loads, double limit) {
  std::vector<HotSpot> spots;
  if (limit <= 0) return spots;
  std::map<Slot, std::vector<ContainerKey>> held_by_owner;
  for (std::size_t set = 0; set < survey.sets.size(); ++set) {
    const std::span<const ContainerKey> members = survey.sets.MembersOf(set);
    const auto is_held = [&](ContainerKey member) { return survey.held[Raw(member)]; };
    if (LoadOf(members, loads) < limit) {
      if (std::ranges::none_of(members, is_held)) continue;
      for (const ContainerKey member : members) {
        held_by_owner[survey.problem.owners[Raw(member)]].push_back(member);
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
    // The geometry's containers are all in the public world.
    json.Key("scope").String("");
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
