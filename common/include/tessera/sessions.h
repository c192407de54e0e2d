// What clients, gateways and the game all know of a session. The numbers are part of the client
// protocol.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tessera/ids.h"

namespace tessera {

// Of a character's name, or a role.
inline constexpr std::size_t kMaxTicketNameBytes = 256;
inline constexpr std::size_t kMaxCommandBytes = 1024;
// How many commands a client can have sent and not yet seen settled.
inline constexpr std::uint64_t kMaxUnsettledCommands = 256;

// What the client says that it is.
enum class SessionKind : std::uint8_t { kPlayer = 0, kBot = 1 };

enum class CloseReason : std::uint8_t {
  // The session is over.
  kLoggedOut = 1,
  // By a later login or resume of the same character.
  kReplaced = 2,
  kKicked = 3,
  // Its link dropped, and it was not resumed within players.linger_seconds.
  kExpired = 4,

  // The hello is refused.
  kWrongVersion = 16,
  kBadTicket = 17,
  kTicketExpired = 18,
  // The container that the character would enter is at capacity.
  kContainerFull = 19,
  // The game has no characters or cannot read this one, or no worker answered in time.
  kUnavailable = 20,

  // The client has broken the protocol.
  kMalformed = 32,
  kOversized = 33,
  kFlood = 34,

  // Only the connection is over, and the client should resume.
  kLinkLost = 48,
  kSilent = 49,
  kTooSlow = 50,
  kGatewayDraining = 51,
  kGatewayFull = 52,
  kSchemaChanged = 53,
  kWorldStopping = 54,
};

constexpr bool IsResumable(CloseReason reason) { return reason >= CloseReason::kLinkLost; }

// Such as "logged_out", for logs and metrics.
constexpr std::string_view NameOf(CloseReason reason) {
  switch (reason) {
      // clang-format off
    case CloseReason::kLoggedOut: return "logged_out";
    case CloseReason::kReplaced: return "replaced";
    case CloseReason::kKicked: return "kicked";
    case CloseReason::kExpired: return "expired";
    case CloseReason::kWrongVersion: return "wrong_version";
    case CloseReason::kBadTicket: return "bad_ticket";
    case CloseReason::kTicketExpired: return "ticket_expired";
    case CloseReason::kContainerFull: return "container_full";
    case CloseReason::kUnavailable: return "unavailable";
    case CloseReason::kMalformed: return "malformed";
    case CloseReason::kOversized: return "oversized";
    case CloseReason::kFlood: return "flood";
    case CloseReason::kLinkLost: return "link_lost";
    case CloseReason::kSilent: return "silent";
    case CloseReason::kTooSlow: return "too_slow";
    case CloseReason::kGatewayDraining: return "gateway_draining";
    case CloseReason::kGatewayFull: return "gateway_full";
    case CloseReason::kSchemaChanged: return "schema_changed";
    case CloseReason::kWorldStopping: return "world_stopping";
      // clang-format on
  }
  return "unknown";
}

// Why a command was not applied. 128 to 255 are the game's own: see GameRejection.
enum class Rejection : std::uint8_t {
  kNone = 0,
  // The game has no such command, or has it with other fields.
  kUnknownType = 1,
  // A number that is not finite, or a bool that is neither 0 nor 1.
  kBadValue = 2,
  kRole = 3,
  kRate = 4,
  // It names an entity that was not in the last view sent to the client.
  kNotInView = 5,
  // The command's `check` returned false.
  kCheck = 6,
  // A worker crashed while it was under way.
  kRolledBack = 7,
};

// The game's reasons, from 0 to 127, which a client sees as 128 to 255.
constexpr Rejection GameRejection(std::uint8_t number) {
  return static_cast<Rejection>(number | 128);
}

namespace internal {

// A character's id has bit 46 set, and bits 47, 62 and 63 clear. No other id has the first two so.
inline constexpr std::uint64_t kCharacterBit = std::uint64_t{1} << 46;
inline constexpr std::uint64_t kCharacterHashBits = ~(kCharacterBit * 3) << 2 >> 2;

}  // namespace internal

constexpr bool IsCharacter(EntityId id) {
  return (Raw(id) & ~internal::kCharacterHashBits) == internal::kCharacterBit;
}

// The id of the character that a ticket names, in any world. It exists from its first login.
EntityId CharacterId(std::string_view name);

}  // namespace tessera
