#include "orchestrator/planner/policy.h"

#include "absl/strings/str_cat.h"
#include "orchestrator/planner/levelling.h"
#include "orchestrator/planner/regions.h"

namespace tessera::planner {
namespace {

// Evens out load, and keeps each worker's containers close together.
class CostPolicy final : public Policy {
 public:
  static constexpr std::string_view kName = "cost";

  std::string_view name() const override { return kName; }

  std::vector<Decision> Place(const Problem& problem) override { return PlaceInRegions(problem); }

  std::vector<Decision> Balance(const Problem& problem, MoveBudget budget) override {
    return LevelLoad(problem, budget);
  }
};

}  // namespace

Vec3 Problem::CenterOf(Index container) const {
  const ContainerKey key = fleet.placements[container].container;
  return ScopeOf(key) == kPublicScope ? geometry.BoxOf(key).center : Vec3{};
}

std::vector<Index> Problem::NeighboursOf(Index container) const {
  std::vector<Index> neighbours;
  for (const ContainerKey key : geometry.NeighboursOf(fleet.placements[container].container)) {
    if (const std::optional<Index> index = fleet.Find(key)) neighbours.push_back(*index);
  }
  return neighbours;
}

absl::StatusOr<std::unique_ptr<Policy>> MakePolicy(std::string_view name) {
  if (name == CostPolicy::kName) return std::make_unique<CostPolicy>();
  return absl::InvalidArgumentError(
      absl::StrCat("planner.policy: expected \"cost\", not \"", std::string(name), "\""));
}

}  // namespace tessera::planner
