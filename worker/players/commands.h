// Lets each of a session's commands through once and in order, or records why not.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/diagnostics/vocabulary.h"
#include "tessera/internal/players.h"
#include "tessera/v1/sessions.pb.h"

namespace tessera::worker {

// What became of a command in a tick, for diagnostics. A rejection stands above it.
struct Fate {
  std::uint64_t link = 0;
  std::uint64_t sequence = 0;
  // Nothing unless it was unpacked.
  std::optional<std::size_t> type;
  diagnostics::Reason reason = diagnostics::Reason::kExecuted;
};

// Settles the commands that are new to the session, and appends those that the game is to see.
// `arrived` has what the same session has brought earlier in this tick.
void Admit(std::span<const internal::CommandDeclaration> types, const v1::Commands& commands,
           v1::Session& session, std::vector<internal::ArrivedCommand>& arrived,
           std::vector<Fate>& fates);

// The first reason counts.
void NoteRejected(v1::Session& session, std::uint64_t sequence, Rejection reason);

}  // namespace tessera::worker
