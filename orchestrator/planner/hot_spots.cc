#include "orchestrator/planner/hot_spots.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_format.h"

namespace tessera::planner {
namespace {

class Finder {
 public:
  Finder(const Survey& survey, const Loads& loads, double limit)
      : survey_(survey), loads_(loads), limit_(limit) {
    for (const FleetWorker& worker : survey.fleet.workers)
      largest_ = std::max(largest_, worker.capacity);
  }

  std::vector<HotSpot> Run() {
    for (Index index = 0; index < survey_.problem.units.size(); ++index) {
      if (loads_.MeasuredLoadOf(index).Peak() < limit_ * largest_ ||
          survey_.PartyOf(index) != nullptr)
        continue;
      Consider({.members = {index}});
    }
    for (const Party& party : survey_.parties) Consider(party);
    for (const Index index : survey_.held) {
      const bool considered = survey_.PartyOf(index) != nullptr ||
                              loads_.MeasuredLoadOf(index).Peak() >= limit_ * largest_;
      if (!considered) Consider({.members = {index}});
    }
    for (const auto& [owner, stuck] : stuck_) {
      const bool is_held =
          std::ranges::any_of(stuck, [&](Index index) { return survey_.held.contains(index); });
      const std::string cause = is_held ? "held" : "pinned";
      Add(stuck, survey_.fleet.workers[owner].capacity, cause, cause + " containers");
    }
    return std::move(spots_);
  }

 private:
  void Consider(const Party& party) {
    const bool alone = party.members.size() == 1;
    if (Add(party.members, largest_, alone ? "no-boundary" : "cohesion-group",
            alone ? "one container" : "containers bound by " + party.name)) {
      spots_.back().group = party.name;
      return;
    }
    const auto must_stay = [&](Index member) {
      return survey_.held.contains(member) || survey_.PinOf(member) != kNoSlot;
    };
    if (std::ranges::none_of(party.members, must_stay)) return;
    for (const Index member : party.members) {
      if (const Slot owner = survey_.problem.owners[member]; owner != kNoSlot)
        stuck_[owner].push_back(member);
    }
  }

  // Adds a hot spot if the containers reach the limit.
  bool Add(std::vector<Index> containers, float capacity, const std::string& cause,
           const std::string& what) {
    Load load;
    for (const Index container : containers) load += loads_.MeasuredLoadOf(container);
    if (load.Peak() < limit_ * capacity) return false;
    std::ranges::sort(containers, {}, [&](Index container) {
      return std::pair(-loads_.MeasuredLoadOf(container).Peak(), container);
    });
    const Placement& heaviest = survey_.fleet.placements[containers.front()];
    HotSpot spot{.scope = survey_.geometry.LabelOf(ScopeOf(heaviest.container)),
                 .utilization = load.Peak() / capacity,
                 .dominant = load.Dominant(),
                 .cause = cause};
    spot.reason =
        absl::StrFormat("%s: %.0f%% of a worker's capacity", what, 100 * spot.utilization);
    for (const Index container : containers) spot.containers.push_back(survey_.IdOf(container));
    if (const Slot owner = survey_.fleet.SlotOf(heaviest.owner); owner != kNoSlot) {
      spot.worker = survey_.fleet.workers[owner].name;
    }
    spots_.push_back(std::move(spot));
    return true;
  }

  const Survey& survey_;
  const Loads& loads_;
  double limit_;
  float largest_ = 0;
  // By owner: what cannot leave it, and is not a hot spot by itself.
  std::map<Slot, std::vector<Index>> stuck_;
  std::vector<HotSpot> spots_;
};

}  // namespace

std::vector<HotSpot> FindHotSpots(const Survey& survey, const Loads& loads, double limit) {
  if (limit <= 0 || survey.fleet.workers.empty()) return {};
  return Finder(survey, loads, limit).Run();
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
