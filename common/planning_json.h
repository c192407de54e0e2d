// The planner's part of the state, as both /api/state and `tessera status --json` write it.
#pragma once

#include "common/json.h"
#include "tessera/v1/admin.pb.h"

namespace tessera {

// Each writes one object.
void WritePin(const v1::PinState& pin, JsonWriter& json);
void WriteScaling(const v1::ScalingState& scaling, JsonWriter& json);

// Adds the keys `scaling`, `pins` and `atCapacity` to an open object.
void WritePlanningKeys(const v1::GetStateResponse& state, JsonWriter& json);

}  // namespace tessera
