// Decides which containers to split and where, and says why the others cannot be.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/btree_map.h"
#include "orchestrator/planner/balancer.h"
#include "orchestrator/planner/cutting.h"
#include "tessera/v1/world.pb.h"

namespace tessera::planner {

// What splitting and merging are decided from.
struct Situation {
  // Whether the game or an operator holds the container's whole.
  bool IsHeld(ContainerKey container) const;
  // What a container may weigh before it matters: a worker's even share, or `planner.split_load`.
  double Bearable() const;

  const v1::PlannerSettings& settings;
  const Geometry& geometry;
  const Fleet& fleet;
  const telemetry::Board& board;
  const Balancer& balancer;
  Instant now;
};

// Why a container may not have parts, or why no cut would help it.
struct Obstacle {
  // See HotSpot.
  std::string cause;
  std::string reason;
};

// What rules out parts for the container whatever its load, if anything does.
std::optional<Obstacle> FindBan(const Situation& situation, ContainerKey container);

struct SplitPlan {
  ContainerKey container{};
  std::vector<Cutting::Cut> cuts;
  // Of the part that each cut makes.
  std::vector<WorkerId> owners;
};

// Plans the splits of one round, so that each knows what the earlier ones give to each worker.
class Splitter {
 public:
  explicit Splitter(const Situation& situation);

  // The container has an owner in the fleet.
  std::variant<SplitPlan, Obstacle> Plan(ContainerKey container);

 private:
  // Null if its owner has sent no sample of it.
  const telemetry::CrowdRow* CrowdOf(const Placement& placement) const;
  std::variant<Cutting, Obstacle> Cut(const Placement& placement) const;
  std::vector<WorkerId> ShareOut(const Cutting& cutting, const Placement& placement);

  const Situation& situation_;
  // Of each worker that may be given parts, its load and its capacity.
  struct Taker {
    double load = 0;
    double capacity = 1;
  };
  absl::btree_map<WorkerId, Taker> takers_;
};

}  // namespace tessera::planner
