// The identifiers that the mesh uses among its processes.
#pragma once

#include <cstdint>
#include <string_view>

#include "tessera/ids.h"

namespace tessera {

// A container's place in the geometry. People and stored holds use its id, which is text.
enum class ContainerIndex : std::uint32_t {};

// One incarnation of a worker: a restarted process keeps its name and gets a new WorkerId.
enum class WorkerId : std::uint64_t {};
inline constexpr WorkerId kNoWorker{0};

// Numbers a lease. Epochs come from one world-wide counter, so no two leases share one.
enum class Epoch : std::uint64_t {};
inline constexpr Epoch kNoEpoch{0};

inline constexpr std::string_view kWorkerNameRule = "1 to 64 of A-Z a-z 0-9 _ . : -";
bool IsWorkerName(std::string_view name);

}  // namespace tessera
