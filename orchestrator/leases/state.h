// Describes the mesh as the core sees it.
#pragma once

#include "orchestrator/leases/core.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::orchestrator {

v1::GetStateResponse DescribeState(const Core& core, Instant now);

v1::MoveState DescribeMove(const Core& core, const planner::Assignment& move, v1::LeaseStage stage);
v1::HoldState DescribeHold(const telemetry::Hold& hold, Instant now);

}  // namespace tessera::orchestrator
