#include "orchestrator/planner/policy.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "orchestrator/planner/regions.h"

namespace tessera::planner {
namespace {

class StaticPolicy final : public Policy {
 public:
  std::string_view name() const override { return "static"; }
  void Place(Problem& problem) const override { PlaceInRegions(problem); }
  Proposal Balance(const Problem& /*problem*/) const override { return {}; }
  std::string WhyStays(const Problem& problem, Index /*unit*/) const override {
    return WhyRests(problem);
  }
  std::string WhyRests(const Problem& /*problem*/) const override {
    return "the static policy does not balance";
  }
};

std::unique_ptr<Policy> MakeStaticPolicy() { return std::make_unique<StaticPolicy>(); }

constexpr std::array kMakers = {MakeCostPolicy, MakePackPolicy, MakeCurvePolicy, MakeStaticPolicy};

}  // namespace

std::vector<std::string> PolicyNames() {
  std::vector<std::string> names;
  names.reserve(kMakers.size());
  for (const auto make : kMakers) names.emplace_back(make()->name());
  return names;
}

absl::StatusOr<std::unique_ptr<Policy>> MakePolicy(std::string_view name) {
  for (const auto make : kMakers) {
    if (std::unique_ptr<Policy> policy = make(); policy->name() == name) return policy;
  }
  return absl::InvalidArgumentError(absl::StrCat("there is no policy \"", std::string(name),
                                                 "\"; expected cost, pack, curve or static"));
}

}  // namespace tessera::planner
