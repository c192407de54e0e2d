// The numbers of the client protocol, which docs/client-protocol.md describes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tessera/sessions.h"

namespace tessera::client {

inline constexpr std::uint64_t kProtocolVersion = 1;
inline constexpr std::size_t kMaxClientMessageBytes = 8192;

// The first byte of a message.
enum class ClientMessage : std::uint8_t { kHello = 1, kCommands = 2, kLogout = 3, kPong = 4 };
enum class GatewayMessage : std::uint8_t { kWelcome = 1, kFrame = 2, kClose = 3, kPing = 4 };

// The bits of a frame's second byte. Each announces a part, and the parts come in this order.
inline constexpr std::uint8_t kFrameSettled = 1;
inline constexpr std::uint8_t kFrameRejected = 2;
inline constexpr std::uint8_t kFrameGeneration = 4;
inline constexpr std::uint8_t kFramePossession = 8;
inline constexpr std::uint8_t kFrameEvents = 16;
// It has no part.
inline constexpr std::uint8_t kFrameRolledBack = 32;
inline constexpr std::uint8_t kAllFrameBits = 63;

// A WebSocket's close code is this plus the CloseReason.
inline constexpr std::uint16_t kCloseCodeBase = 4000;

constexpr std::uint16_t CloseCodeOf(CloseReason reason) { return kCloseCodeBase + Raw(reason); }

}  // namespace tessera::client
