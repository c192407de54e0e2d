// What operators can ask about diagnostics.
#pragma once

#include "orchestrator/leases/operator_actions.h"

namespace tessera::orchestrator {

void Act(Core& core, const v1::GetDiagnosticsRequest& request, Instant now,
         Reply<v1::GetDiagnosticsResponse> reply);
void Act(Core& core, const v1::SetDiagnosticsRequest& request, Instant now,
         Reply<v1::SetDiagnosticsResponse> reply);

}  // namespace tessera::orchestrator
