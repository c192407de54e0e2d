// What a process's exit status tells its supervisor.
#pragma once

namespace tessera {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitBadUsage = 2;  // Or bad configuration: a restart would not help.
inline constexpr int kExitFenced = 3;    // The mesh has given its work to others.
inline constexpr int kExitRestart = 4;   // It asks to be started again.

}  // namespace tessera
