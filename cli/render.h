// Turns the orchestrator's answers into text for people and JSON for scripts.
#pragma once

#include <cstdint>
#include <string>

#include "common/json.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::cli {

using Moves = google::protobuf::RepeatedPtrField<v1::MoveState>;
using Holds = google::protobuf::RepeatedPtrField<v1::HoldState>;

// "1 worker", "3 workers".
std::string Counted(std::uint64_t count, const std::string& noun);

std::string StateText(const v1::GetStateResponse& state, bool with_leases);
std::string ScalingText(const v1::ScalingState& scaling);
std::string MovesText(const Moves& moves);
std::string HoldsText(const Holds& holds);

// Protobuf's own JSON would write 64-bit numbers as strings.
std::string StateJson(const v1::GetStateResponse& state);
void WriteHold(const v1::HoldState& hold, JsonWriter& json);
void WriteHolds(const Holds& holds, JsonWriter& json);
void WriteMoves(const Moves& moves, JsonWriter& json);

// Over all workers.
std::uint64_t DormantEntities(const v1::GetStateResponse& state);

}  // namespace tessera::cli
