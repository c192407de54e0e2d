#include "orchestrator/leases/diagnostic_actions.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace tessera::orchestrator {
namespace {

using Gathered = absl::StatusOr<v1::GetDiagnosticsResponse>;

bool IsCorrelationId(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, '-');
  return parts.size() == 3 && std::ranges::all_of(parts, [](const std::string& part) {
           return !part.empty() && std::ranges::all_of(part, absl::ascii_isdigit);
         });
}

void KeepEventsAskedFor(const v1::GetDiagnosticsRequest& request,
                        v1::GetDiagnosticsResponse& response) {
  const auto is_unwanted = [&](const v1::DiagnosticEvent& event) {
    const std::string& id = request.correlation_id();
    return request.summary() || (!id.empty() && event.correlation_id() != id);
  };
  for (v1::ProcessDiagnostics& process : *response.mutable_processes()) {
    if (!process.has_snapshot()) continue;
    auto& events = *process.mutable_snapshot()->mutable_events();
    events.erase(std::remove_if(events.begin(), events.end(), is_unwanted), events.end());
  }
}

}  // namespace

void Act(Core& core, const v1::GetDiagnosticsRequest& request, Instant now,
         Reply<v1::GetDiagnosticsResponse> reply) {
  if (!request.correlation_id().empty() && !IsCorrelationId(request.correlation_id())) {
    return reply(absl::InvalidArgumentError("a correlation id is three numbers, such as 3-2-17"));
  }
  core.Inquire(core.diagnostics().verbose(), now,
               [request, reply = std::move(reply)](Gathered gathered) {
                 if (gathered.ok()) KeepEventsAskedFor(request, *gathered);
                 reply(std::move(gathered));
               });
}

void Act(Core& core, const v1::SetDiagnosticsRequest& request, Instant now,
         Reply<v1::SetDiagnosticsResponse> reply) {
  core.Inquire(request.verbose(), now, [reply = std::move(reply)](const Gathered& gathered) {
    if (!gathered.ok()) return reply(gathered.status());
    v1::SetDiagnosticsResponse response;
    for (const v1::ProcessDiagnostics& process : gathered->processes()) {
      if (!process.has_snapshot()) response.add_unanswered(process.name());
    }
    reply(std::move(response));
  });
}

}  // namespace tessera::orchestrator
