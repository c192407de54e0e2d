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

absl::StatusOr<std::unique_ptr<Policy>> MakePolicy(std::string_view name) {
  if (name == CostPolicy::kName) return std::make_unique<CostPolicy>();
  return absl::InvalidArgumentError(
      absl::StrCat("planner.policy: expected \"cost\", not \"", std::string(name), "\""));
}

}  // namespace tessera::planner
