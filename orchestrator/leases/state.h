// Describes the mesh as the core sees it.
#pragma once

#include "orchestrator/leases/core.h"
#include "orchestrator/leases/shut_portals.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::orchestrator {

v1::GetStateResponse DescribeState(const Core& core, Instant now);
// The same without `leases`, which can be very many.
v1::GetStateResponse SummariseState(const Core& core, Instant now);

// Adds the leases of these containers, given by id or name, to a summary.
absl::Status AddLeasesOf(const Core& core,
                         const google::protobuf::RepeatedPtrField<std::string>& containers,
                         v1::GetStateResponse& state);

// How many of the containers that are places have a lease in each LeaseState.state.
struct LeaseCounts {
  std::uint32_t active = 0;
  std::uint32_t loading = 0;
  std::uint32_t recovering = 0;
};
LeaseCounts CountLeases(const Core& core);

v1::RuntimeContainer DescribeContainer(const Core& core, const v1::BoxSpec& box);
v1::WorkerState DescribeWorker(const Core& core, const v1::WorkerRecord& record, Instant now);
v1::ShutPortal DescribeShutPortal(const ShutPortal& portal);
// As MoveState.stage.
const char* NameOfStage(v1::LeaseStage stage);
// With no stage, it is only proposed.
v1::MoveState DescribeMove(const Core& core, const planner::Assignment& move, v1::LeaseStage stage);
v1::PinState DescribePin(const Steering::Pin& pin);
v1::ScalingState DescribeScaling(const Core& core);
v1::HoldState DescribeHold(const telemetry::Hold& hold, Instant now);

}  // namespace tessera::orchestrator
