// Turns the parts that several of the orchestrator's answers have into text and JSON. Protobuf's
// own JSON would write 64-bit numbers as strings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "cli/scaler.h"
#include "common/json.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::cli {

using Moves = google::protobuf::RepeatedPtrField<v1::MoveState>;
using Holds = google::protobuf::RepeatedPtrField<v1::HoldState>;
using ShutPortals = google::protobuf::RepeatedPtrField<v1::ShutPortal>;
using Ids = google::protobuf::RepeatedPtrField<std::string>;
// By id, for the containers whose id is not their name.
using ContainerNames = google::protobuf::Map<std::string, std::string>;

// "1 worker", "3 workers".
std::string Counted(std::uint64_t count, const std::string& noun);
// "25%".
std::string Percent(double share);
// In local time, with the date unless it is today's.
std::string TimeText(std::int64_t unix_ms);
// "40 s", "12 min", "3 h" or "2 days".
std::string AgeText(double seconds);

// What a person would call a container, which commands also take.
std::string NameOf(const std::string& id, const ContainerNames& names);
std::string NameOfLease(const v1::LeaseState& lease, const ContainerNames& names);
// With commas between. A long list ends in "and 12 more".
std::string NamesText(const Ids& ids, const ContainerNames& names);

// `range` is that of `tessera up --autoscale`, where one is known.
std::string ScalingText(const v1::ScalingState& scaling, const std::optional<WorkerRange>& range,
                        const ContainerNames& names, std::size_t width);
std::string MovesText(const Moves& moves, const ContainerNames& names, std::size_t width);
std::string HoldsText(const Holds& holds, const ContainerNames& names, std::size_t width);
std::string ShutPortalsText(const ShutPortals& portals, const ContainerNames& names,
                            std::size_t width);

template <typename Rows, typename WriteRow>
void WriteArray(const Rows& rows, WriteRow write_row, JsonWriter& json) {
  json.BeginArray();
  for (const auto& row : rows) write_row(row, json);
  json.EndArray();
}

void WriteHold(const v1::HoldState& hold, JsonWriter& json);
void WriteMove(const v1::MoveState& move, JsonWriter& json);
void WriteShutPortal(const v1::ShutPortal& portal, JsonWriter& json);

// These add a key to an open object, unless it would be empty.
void WriteNamesKey(const ContainerNames& names, JsonWriter& json);
void WriteAutoscaleKey(const std::optional<WorkerRange>& range, JsonWriter& json);

// Over all workers.
std::uint64_t DormantEntities(const v1::GetStateResponse& state);

}  // namespace tessera::cli
