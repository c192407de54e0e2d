// The identifiers that the mesh uses among its processes.
#pragma once

#include <cstdint>
#include <string_view>

#include "tessera/ids.h"

namespace tessera {

// Names a container within the mesh: see geometry/keys.h. People and stored holds use its id,
// which is text.
enum class ContainerKey : std::uint64_t {};

// The public world, or one instance of a scope. Entities of different scopes never meet.
enum class ScopeKey : std::uint64_t {};
inline constexpr ScopeKey kPublicScope{0};

// One incarnation of a worker: a restarted process keeps its name and gets a new WorkerId.
enum class WorkerId : std::uint64_t {};
inline constexpr WorkerId kNoWorker{0};

// Numbers a lease. Epochs come from one world-wide counter, so no two leases share one.
enum class Epoch : std::uint64_t {};
inline constexpr Epoch kNoEpoch{0};

// A minted id is 16 bits of its maker, 24 of a block that the store reserved, and 24 of a count.
inline constexpr std::uint64_t kIdsInBlock = std::uint64_t{1} << 24;
constexpr EntityId MintedId(WorkerId maker, std::uint64_t block, std::uint64_t count) {
  return EntityId{Raw(maker) << 48 | block << 24 | count};
}

inline constexpr std::string_view kWorkerNameRule = "1 to 64 of A-Z a-z 0-9 _ . : -";
bool IsWorkerName(std::string_view name);

}  // namespace tessera
