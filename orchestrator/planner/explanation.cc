// The balancer's account of one container.

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "common/geometry/display_name.h"
#include "orchestrator/planner/balancer.h"

namespace tessera::planner {
namespace {

// The rule that keeps one container where it is, or nothing.
std::string RuleOn(Index container, const Survey& survey) {
  const Placement& placement = survey.fleet.placements[container];
  if (placement.moving) return "is moving already";
  if (placement.busy) return "is loading, being recovered or quarantined";
  if (survey.held.contains(container)) return "is held";
  if (const Slot pin = survey.PinOf(container); pin != kNoSlot) {
    return "is pinned to " + survey.fleet.workers[pin].name;
  }
  const Slot owner = survey.problem.owners[container];
  if (placement.dedicated && !survey.problem.IsOpen(owner))
    return "is dedicated, and has this worker to itself";
  return "";
}

}  // namespace

std::string Balancer::WhyStays(Index container, const Survey& survey, Instant now) const {
  const Problem& problem = survey.problem;
  if (problem.owners[container] == kNoSlot && !survey.fleet.placements[container].busy) {
    return "it is about to be given a new owner";
  }
  if (const std::string rule = RuleOn(container, survey); !rule.empty()) return "it " + rule;

  const Party alone{.members = {container}};
  const Party& party = survey.PartyOf(container) != nullptr ? *survey.PartyOf(container) : alone;
  for (const Index member : party.members) {
    const std::string subject =
        member == container
            ? "it "
            : absl::StrCat(party.name, " binds it to ",
                           DisplayNameOf(geometry_, survey.fleet.placements[member].container),
                           ", which ");
    if (const std::string rule = RuleOn(member, survey); !rule.empty()) return subject + rule;
    const auto move = last_moves_.find(survey.fleet.placements[member].container);
    if (move != last_moves_.end() && move->second.cool_at > now) {
      return absl::StrCat(subject, "is cooling down for ",
                          std::ceil(ToSeconds(move->second.cool_at - now)), " s more");
    }
  }
  if (survey.SoleOwnerOf(party.members) == kNoSlot)
    return party.name + " is spread over several workers, and waits to be reunited";
  if (problem.budget.limit == 0) return kRebalancingIsOff;
  if (!problem.budget.Allows(party.members.size())) return "other moves have used up the budget";
  if (!problem.IsOpen(problem.owners[container]))
    return "its worker takes no part in balancing for now";
  if (measurements_.loads.WarmingUp(now)) return kWaitingForReports;
  return policy_->WhyStays(problem, party.members.front());
}

absl::StatusOr<Explanation> Balancer::Explain(ContainerKey container, const Fleet& fleet,
                                              const telemetry::Board& board, Instant now) const {
  const Index index = fleet.IndexOf(container);
  if (index == kNoIndex) {
    return absl::NotFoundError(DisplayNameOf(geometry_, container) +
                               " has no owner, and needs none");
  }
  Explanation explanation{.owner = fleet.placements[index].owner, .load = LoadOf(container)};
  if (explanation.owner == kNoWorker) {
    explanation.why_here = "it has no owner";
  } else if (const auto move = last_moves_.find(container); move != last_moves_.end()) {
    explanation.why_here = move->second.reason.empty()
                               ? "it was moved here"
                               : "it was moved here: " + move->second.reason;
  } else {
    explanation.why_here = "it was placed here, and this orchestrator has not moved it";
  }
  if (std::ranges::none_of(fleet.workers, &FleetWorker::accepting)) {
    explanation.verdict = kNoWorkerAccepts;
    return explanation;
  }

  std::optional<Measurements> spare;
  const std::unique_ptr<Survey> survey =
      TakeSurvey(MeasurementsFor(fleet, spare), fleet, board, now);
  Pacer pacer = pacer_;
  const std::vector<Decision> decisions =
      Plan(*survey, *policy_, pacer, board, now, /*asked_by_operator=*/false).decisions;
  explanation.verdict = WhyStays(index, *survey, now);
  for (const Decision& decision : decisions)
    survey->Assign(decision.unit, decision.to, decision.reason);
  const auto move = std::ranges::find(survey->plan, container, &Assignment::container);
  if (move != survey->plan.end()) {
    explanation.destination = move->to;
    explanation.verdict = move->reason;
  }
  return explanation;
}

}  // namespace tessera::planner
