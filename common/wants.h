// The limit on wants that a worker keeps to, and that the orchestrator enforces.
#pragma once

#include <cstddef>

namespace tessera {

inline constexpr std::size_t kMaxWantsOfWorker = 262'144;

}  // namespace tessera
