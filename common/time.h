// Time as the cores see it: values that a shell or the simulator passes in.
#pragma once

#include <chrono>

namespace tessera {

using Duration = std::chrono::nanoseconds;

// For ages and deadlines, within one process.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

// For what is stored or shown to people. Nothing's safety depends on it.
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

constexpr Duration FromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

constexpr double ToSeconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

constexpr double ToMilliseconds(Duration duration) { return ToSeconds(duration) * 1000; }

constexpr std::int64_t ToUnixMs(WallTime time) {
  return std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
}

constexpr WallTime FromUnixMs(std::int64_t ms) { return WallTime(std::chrono::milliseconds(ms)); }

}  // namespace tessera
