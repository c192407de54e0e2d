// What operators can ask of the core, checked and turned into commands.
#pragma once

#include <functional>

#include "orchestrator/leases/core.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::orchestrator {

// Called once: at once for a refusal, and otherwise when the action is durable.
template <typename Response>
using Reply = std::function<void(absl::StatusOr<Response>)>;

// See AdminService for what each does.
void Act(Core& core, const v1::HoldRequest& request, Instant now, Reply<v1::HoldResponse> reply);
void Act(Core& core, const v1::ReleaseRequest& request, Instant now,
         Reply<v1::ReleaseResponse> reply);
void Act(Core& core, const v1::MoveRequest& request, Instant now, Reply<v1::MoveResponse> reply);
void Act(Core& core, const v1::DrainRequest& request, Instant now, Reply<v1::DrainResponse> reply);
void Act(Core& core, const v1::RebalanceRequest& request, Instant now,
         Reply<v1::RebalanceResponse> reply);
void Act(Core& core, const v1::SetPolicyRequest& request, Instant now,
         Reply<v1::SetPolicyResponse> reply);
void Act(Core& core, const v1::PinRequest& request, Instant now, Reply<v1::PinResponse> reply);
void Act(Core& core, const v1::UnpinRequest& request, Instant now, Reply<v1::UnpinResponse> reply);
void Act(Core& core, const v1::ScaleRequest& request, Instant now, Reply<v1::ScaleResponse> reply);
void Act(Core& core, const v1::ExplainRequest& request, Instant now,
         const Reply<v1::ExplainResponse>& reply);
void Act(Core& core, const v1::AddContainerRequest& request, Instant now,
         Reply<v1::AddContainerResponse> reply);
void Act(Core& core, const v1::RemoveContainerRequest& request, Instant now,
         Reply<v1::RemoveContainerResponse> reply);
void Act(Core& core, const v1::ListContainersRequest& request, Instant now,
         const Reply<v1::ListContainersResponse>& reply);
void Act(Core& core, const v1::StopRequest& request, Instant now, Reply<v1::StopResponse> reply);
void Act(Core& core, const v1::TakeCensusRequest& request, Instant now,
         Reply<v1::TakeCensusResponse> reply);
void Act(Core& core, const v1::GetHistoryRequest& request, Instant now,
         const Reply<v1::GetHistoryResponse>& reply);
void Act(Core& core, const v1::GetContainerHistoryRequest& request, Instant now,
         const Reply<v1::GetContainerHistoryResponse>& reply);
void Act(Core& core, const v1::ListDecisionsRequest& request, Instant now,
         const Reply<v1::ListDecisionsResponse>& reply);

}  // namespace tessera::orchestrator
