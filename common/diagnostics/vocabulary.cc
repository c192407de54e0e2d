#include "common/diagnostics/vocabulary.h"

namespace tessera::diagnostics {

Reason ReasonFor(Rejection rejection) {
  switch (rejection) {
      // clang-format off
    case Rejection::kNone: return Reason::kExecuted;
    case Rejection::kUnknownType: return Reason::kUnknownType;
    case Rejection::kBadValue: return Reason::kBadValue;
    case Rejection::kRole: return Reason::kWrongRole;
    case Rejection::kRate: return Reason::kRateLimited;
    case Rejection::kNotInView: return Reason::kNotInView;
    case Rejection::kCheck: return Reason::kCheckFailed;
    case Rejection::kRolledBack: return Reason::kRolledBack;
      // clang-format on
  }
  return rejection >= GameRejection(0) ? Reason::kGameRule : Reason::kInternalError;
}

Reason ReasonFor(CloseReason reason) {
  switch (reason) {
      // clang-format off
    case CloseReason::kLoggedOut: return Reason::kLoggedOut;
    case CloseReason::kReplaced: return Reason::kReplaced;
    case CloseReason::kKicked: return Reason::kKicked;
    case CloseReason::kExpired:
    case CloseReason::kLinkLost:
    case CloseReason::kSilent:
    case CloseReason::kTooSlow: return Reason::kPlayerDisconnected;
    case CloseReason::kWrongVersion:
    case CloseReason::kSchemaChanged: return Reason::kIncompatible;
    case CloseReason::kBadTicket:
    case CloseReason::kTicketExpired: return Reason::kBadTicket;
    case CloseReason::kContainerFull:
    case CloseReason::kGatewayFull: return Reason::kAtCapacity;
    case CloseReason::kUnavailable: return Reason::kNoAnswer;
    case CloseReason::kMalformed:
    case CloseReason::kOversized:
    case CloseReason::kFlood: return Reason::kProtocolBroken;
    case CloseReason::kGatewayDraining: return Reason::kDraining;
    case CloseReason::kWorldStopping: return Reason::kWorldChanged;
      // clang-format on
  }
  return Reason::kInternalError;
}

std::string_view NameOf(Role role) {
  switch (role) {
      // clang-format off
    case Role::kOrchestrator: return "orchestrator";
    case Role::kWorker: return "worker";
    case Role::kGateway: return "gateway";
      // clang-format on
  }
  return "unknown";
}

std::string_view NameOf(Channel channel) {
  switch (channel) {
      // clang-format off
    case Channel::kCommand: return "command";
    case Channel::kSession: return "session";
    case Channel::kHandover: return "handover";
    case Channel::kMove: return "move";
    case Channel::kSave: return "save";
      // clang-format on
  }
  return "unknown";
}

std::string_view NameOf(Stage stage) {
  switch (stage) {
      // clang-format off
    case Stage::kSent: return "sent";
    case Stage::kReceived: return "received";
    case Stage::kRetried: return "retried";
    case Stage::kWorldReset: return "world_reset";
    case Stage::kScreened: return "screened";
    case Stage::kApplied: return "applied";
    case Stage::kSettled: return "settled";
    case Stage::kAttached: return "attached";
    case Stage::kClosed: return "closed";
    case Stage::kParked: return "parked";
    case Stage::kAcknowledged: return "acknowledged";
    case Stage::kReserved: return "reserved";
    case Stage::kPrepared: return "prepared";
    case Stage::kEnded: return "ended";
    case Stage::kCommitted: return "committed";
      // clang-format on
  }
  return "unknown";
}

std::string_view NameOf(Outcome outcome) {
  switch (outcome) {
      // clang-format off
    case Outcome::kAccepted: return "accepted";
    case Outcome::kPending: return "pending";
    case Outcome::kDeferred: return "deferred";
    case Outcome::kExecuted: return "executed";
    case Outcome::kRejected: return "rejected";
    case Outcome::kExpired: return "expired";
    case Outcome::kCancelled: return "cancelled";
      // clang-format on
  }
  return "unknown";
}

std::string_view NameOf(Reason reason) {
  switch (reason) {
      // clang-format off
    case Reason::kAccepted: return "accepted";
    case Reason::kExecuted: return "executed";
    case Reason::kWorldChanged: return "world_changed";
    case Reason::kInternalError: return "internal_error";
    case Reason::kUnknownType: return "unknown_type";
    case Reason::kBadValue: return "bad_value";
    case Reason::kWrongRole: return "wrong_role";
    case Reason::kRateLimited: return "rate_limited";
    case Reason::kNotInView: return "not_in_view";
    case Reason::kCheckFailed: return "check_failed";
    case Reason::kRolledBack: return "rolled_back";
    case Reason::kGameRule: return "game_rule";
    case Reason::kStaleRevision: return "stale_revision";
    case Reason::kCoalesced: return "coalesced";
    case Reason::kLoggedOut: return "logged_out";
    case Reason::kReplaced: return "replaced";
    case Reason::kKicked: return "kicked";
    case Reason::kPlayerDisconnected: return "player_disconnected";
    case Reason::kIncompatible: return "incompatible";
    case Reason::kBadTicket: return "bad_ticket";
    case Reason::kAtCapacity: return "at_capacity";
    case Reason::kProtocolBroken: return "protocol_broken";
    case Reason::kDraining: return "draining";
    case Reason::kNoOwner: return "no_owner";
    case Reason::kNoAnswer: return "no_answer";
    case Reason::kFenced: return "fenced";
    case Reason::kCalledOff: return "called_off";
    case Reason::kStoreFailed: return "store_failed";
      // clang-format on
  }
  return "unknown";
}

std::string_view ActionOf(Channel channel) {
  switch (channel) {
      // clang-format off
    case Channel::kCommand: return "execute";
    case Channel::kSession: return "attach";
    case Channel::kHandover: return "hand_over";
    case Channel::kMove: return "move";
    case Channel::kSave: return "commit";
      // clang-format on
  }
  return "unknown";
}

std::string_view SideOf(Role role, Channel channel, Stage stage) {
  bool decides = role == Role::kOrchestrator;
  if (channel == Channel::kCommand || channel == Channel::kSession) decides = role == Role::kWorker;
  if (channel == Channel::kHandover) decides = stage == Stage::kReceived;
  return decides ? "authority" : "requester";
}

}  // namespace tessera::diagnostics
