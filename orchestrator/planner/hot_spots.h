// Finds the overloads that no move can relieve, and writes them for /api/state.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/json.h"
#include "orchestrator/planner/survey.h"

namespace tessera::planner {

struct HotSpot {
  // The heaviest comes first.
  std::vector<std::string> containers;
  std::string scope;
  std::string worker;
  // Their measured load, as a share of the largest worker, or of their own if they must stay on it.
  double utilization = 0;
  // "simulation", "replication" or "gateway".
  std::string_view dominant;
  // What binds the containers, such as "group 41". Empty if nothing does.
  std::string group;
  // "no-boundary", "cohesion-group", "held" or "pinned".
  std::string cause;
  std::string reason;
};

// Containers, bound sets, and one worker's held or pinned containers, that take `limit` or more of
// a worker. None if `limit` is not positive. The survey's units have not been formed.
std::vector<HotSpot> FindHotSpots(const Survey& survey, const Loads& loads, double limit);

void WriteSaturated(JsonWriter& json, std::span<const HotSpot> hot_spots);
void WriteUnsplittable(JsonWriter& json, std::span<const HotSpot> hot_spots, double limit);

}  // namespace tessera::planner
