// The rules by which a character's sessions follow one another, and outlast the store.
#pragma once

#include <cstdint>

#include "common/entity_block.h"
#include "tessera/sessions.h"
#include "tessera/v1/sessions.pb.h"

namespace tessera::worker {

enum class Verdict : std::uint8_t {
  // The offer's link has the session already.
  kAttached,
  // Its ordinal is not above the character's.
  kOutranked,
  // The session that it names has been followed by another.
  kReplaced,
  // That session has ended: see Character.ended.
  kEnded,
  // It names a session that cannot have begun.
  kUnknown,
  kResume,
  // An earlier session has to end first.
  kDisplace,
  // For a login, or because a rollback has undone the login.
  kBegin,
};

inline bool IsLinked(const v1::Session& session, std::uint64_t gateway, std::uint64_t link) {
  return link != 0 && session.link() == link && session.gateway() == gateway;
}

Verdict Judge(const v1::Character& character, std::uint64_t gateway, const v1::Offer& offer);

// After kResume or kBegin.
void Attach(v1::Character& character, std::uint64_t gateway, const v1::Offer& offer);

// Ends the session in the next tick, unless it is ending already.
void End(v1::Session& session, CloseReason reason, std::uint32_t code = 0);

// For a copy that has come from the store. Its new generation is numbered by its next tick.
void NoteRestored(v1::Session& session, Hops hops);
// The same for every character in a batch.
void NoteRestored(v1::Batch& batch);

}  // namespace tessera::worker
