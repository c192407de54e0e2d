// Describes the mesh as the core sees it.
#pragma once

#include "orchestrator/leases/core.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::orchestrator {

v1::GetStateResponse DescribeState(const Core& core, Instant now);
// The same without `leases`, which can be very many.
v1::GetStateResponse SummariseState(const Core& core, Instant now);

// Each owned container's lease, with its LeaseState.state.
using LeaseVisitor = absl::FunctionRef<void(const v1::LeaseRecord&, std::string_view state)>;
void ForEachLease(const Core& core, LeaseVisitor visit);

v1::RuntimeContainer DescribeContainer(const Core& core, const v1::BoxSpec& box);
// With no stage, it is only proposed.
v1::MoveState DescribeMove(const Core& core, const planner::Assignment& move, v1::LeaseStage stage);
v1::PinState DescribePin(const Steering::Pin& pin);
v1::ScalingState DescribeScaling(const Core& core);
v1::HoldState DescribeHold(const telemetry::Hold& hold, Instant now);

}  // namespace tessera::orchestrator
