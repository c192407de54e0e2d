// The figures on which gRPC clients and servers have to agree.
#pragma once

#include <cstddef>

namespace tessera::rpc {

inline constexpr int kMaxMessageBytes = 1 << 30;

// The parts of one save, together.
inline constexpr std::size_t kMaxSaveBytes = std::size_t{4} << 30;

// Both ends ping a quiet connection, and drop it if no answer comes. This only frees what a
// vanished peer held: heartbeats decide who is alive.
inline constexpr int kKeepaliveIntervalMs = 10'000;
inline constexpr int kKeepaliveTimeoutMs = 20'000;

}  // namespace tessera::rpc
