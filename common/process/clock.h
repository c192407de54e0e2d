// The real time, for shells. Cores are told the time, and never include this.
#pragma once

#include "common/time.h"

namespace tessera {

inline Instant Now() { return std::chrono::steady_clock::now(); }
inline WallTime WallNow() { return std::chrono::system_clock::now(); }

}  // namespace tessera
