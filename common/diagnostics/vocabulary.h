// The closed sets of words that diagnostics are made of. docs/diagnostics.md explains each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tessera/sessions.h"

namespace tessera::diagnostics {

enum class Role : std::uint8_t { kOrchestrator, kWorker, kGateway };

enum class Channel : std::uint8_t { kCommand, kSession, kHandover, kMove, kSave };
inline constexpr std::size_t kChannelCount = Raw(Channel::kSave) + 1;

enum class Stage : std::uint8_t {
  // On any channel.
  kSent,
  kReceived,
  kRetried,
  kWorldReset,
  // Commands and sessions.
  kScreened,
  kApplied,
  kSettled,
  kAttached,
  kClosed,
  // Handovers.
  kParked,
  kAcknowledged,
  // Moves.
  kReserved,
  kPrepared,
  kEnded,
  // Saves.
  kCommitted,
};
inline constexpr std::size_t kStageCount = Raw(Stage::kCommitted) + 1;

enum class Outcome : std::uint8_t {
  kAccepted,
  // These leave a request open.
  kPending,
  kDeferred,
  // These end it.
  kExecuted,
  kRejected,
  kExpired,
  kCancelled,
};
inline constexpr std::size_t kOutcomeCount = Raw(Outcome::kCancelled) + 1;

constexpr bool IsTerminal(Outcome outcome) { return outcome >= Outcome::kExecuted; }

enum class Reason : std::uint8_t {
  kAccepted,
  kExecuted,
  kWorldChanged,
  kInternalError,
  // Commands.
  kUnknownType,
  kBadValue,
  kWrongRole,
  kRateLimited,
  kNotInView,
  kCheckFailed,
  kRolledBack,
  kGameRule,
  kStaleRevision,
  kCoalesced,
  // Sessions.
  kLoggedOut,
  kReplaced,
  kKicked,
  kPlayerDisconnected,
  kIncompatible,
  kBadTicket,
  kAtCapacity,
  kProtocolBroken,
  kDraining,
  // Handovers, moves and saves.
  kNoOwner,
  kNoAnswer,
  kFenced,
  kCalledOff,
  kStoreFailed,
};

Reason ReasonFor(Rejection rejection);
Reason ReasonFor(CloseReason reason);

std::string_view NameOf(Role role);
std::string_view NameOf(Channel channel);
std::string_view NameOf(Stage stage);
std::string_view NameOf(Outcome outcome);
std::string_view NameOf(Reason reason);
std::string_view ActionOf(Channel channel);
// "authority" for the process that decides, and "requester" for the others.
std::string_view SideOf(Role role, Channel channel, Stage stage);

}  // namespace tessera::diagnostics
