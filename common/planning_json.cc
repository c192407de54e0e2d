#include "common/planning_json.h"

namespace tessera {

void WritePin(const v1::PinState& pin, JsonWriter& json) {
  json.BeginObject().Key("container").String(pin.container());
  json.Key("worker").String(pin.worker()).Key("fromFile").Bool(pin.from_file()).EndObject();
}

void WriteScaling(const v1::ScalingState& scaling, JsonWriter& json) {
  json.BeginObject().Key("desiredWorkers").Integer(scaling.desired_workers());
  json.Key("byHand").Bool(scaling.by_hand());
  json.Key("advisedWorkers").Integer(scaling.advised_workers());
  if (scaling.has_blocker()) {
    const v1::ScalingBlocker& blocker = scaling.blocker();
    json.Key("blocker").BeginObject().Key("container").String(blocker.container());
    json.Key("dominant").String(blocker.dominant());
    json.Key("utilization").Number(blocker.utilization());
    json.Key("cause").String(blocker.cause()).Key("reason").String(blocker.reason()).EndObject();
  }
  json.EndObject();
}

void WritePlanningKeys(const v1::GetStateResponse& state, JsonWriter& json) {
  WriteScaling(state.scaling(), json.Key("scaling"));
  json.Key("pins").BeginArray();
  for (const v1::PinState& pin : state.pins()) WritePin(pin, json);
  json.EndArray().Key("atCapacity").Strings(state.at_capacity());
}

}  // namespace tessera
