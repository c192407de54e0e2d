// Lets each of a session's commands through once and in order, or records why not.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tessera/internal/players.h"
#include "tessera/v1/sessions.pb.h"

namespace tessera::worker {

// Settles the commands that are new to the session, and appends those that the game is to see.
// `arrived` has what the same session has brought earlier in this tick.
void Admit(std::span<const internal::CommandDeclaration> types, const v1::Commands& commands,
           v1::Session& session, std::vector<internal::ArrivedCommand>& arrived);

// The first reason counts.
void NoteRejected(v1::Session& session, std::uint64_t sequence, Rejection reason);

}  // namespace tessera::worker
