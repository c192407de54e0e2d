// The operator's questions about the recent past.

#include <ranges>
#include <utility>

#include "orchestrator/leases/operator_checks.h"

namespace tessera::orchestrator {
namespace {

constexpr int kDefaultDecisions = 100;

v1::Decision DescribeDecision(const Core& core, const DecisionLog::Entry& entry) {
  v1::Decision decision;
  decision.set_sequence(entry.sequence);
  decision.set_unix_ms(ToUnixMs(core.WallTimeAt(entry.time)));
  decision.set_kind(std::string(entry.kind));
  if (entry.container) decision.set_container(core.geometry().IdOf(*entry.container));
  decision.set_from(entry.from);
  decision.set_to(entry.to);
  decision.set_reason(entry.reason);
  decision.set_outcome(std::string(entry.outcome));
  decision.set_containers(entry.containers);
  return decision;
}

absl::StatusOr<v1::ListDecisionsResponse> ListDecisions(Core& core,
                                                        const v1::ListDecisionsRequest& request,
                                                        Instant now) {
  const Geometry& geometry = core.geometry();
  std::optional<ContainerKey> whole;
  if (!request.container().empty()) {
    TESSERA_ASSIGN_OR_RETURN(const ContainerKey named, FindContainer(core, request.container()));
    whole = geometry.WholeOf(named);
  }
  const std::int64_t limit = request.limit() > 0 ? request.limit() : kDefaultDecisions;
  v1::ListDecisionsResponse response;
  for (const DecisionLog::Entry& entry : std::views::reverse(core.scheduler().Decisions(now))) {
    if (response.decisions_size() == limit) break;
    if (whole && (!entry.container || geometry.WholeOf(*entry.container) != whole)) continue;
    *response.add_decisions() = DescribeDecision(core, entry);
  }
  return response;
}

}  // namespace

void Act(Core& core, const v1::GetHistoryRequest& request, Instant /*now*/,
         const Reply<v1::GetHistoryResponse>& reply) {
  v1::GetHistoryResponse response = core.history().Describe(request.after_unix_ms());
  response.set_tick_period_ms(ToMilliseconds(core.clock().period()));
  reply(std::move(response));
}

void Act(Core& core, const v1::GetContainerHistoryRequest& request, Instant /*now*/,
         const Reply<v1::GetContainerHistoryResponse>& reply) {
  const absl::StatusOr<ContainerKey> container = FindContainer(core, request.container());
  if (!container.ok()) return reply(container.status());
  core.history().Watch(*container);
  v1::GetContainerHistoryResponse response =
      core.history().Describe(*container, request.after_unix_ms());
  response.set_container(core.geometry().IdOf(*container));
  reply(std::move(response));
}

void Act(Core& core, const v1::ListDecisionsRequest& request, Instant now,
         const Reply<v1::ListDecisionsResponse>& reply) {
  reply(ListDecisions(core, request, now));
}

}  // namespace tessera::orchestrator
