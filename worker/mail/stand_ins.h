// What answers the mail of a character that has yet to log in for the first time.
//
// Such a character cannot be declared gone, since it may be made at any moment and handle a letter
// that its sender has been given back. So its home keeps a stand-in: an ended entity with its id,
// which leaves every letter unhandled. That lasts as long as its receipts, and a first login makes
// the character of it, receipts and all.
#pragma once

#include <optional>

#include "tessera/game.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

// Nothing despawns a character.
inline bool IsStandIn(const Resident& resident) {
  return resident.presence() == v1::PRESENCE_ENDED && IsCharacter(resident.id());
}

// Nothing unless the character's home is open here, and shows that there is no such character.
std::optional<Resident> FindOrAddStandIn(const Game::Declarations& game, Residents& residents,
                                         EntityId id, Tick tick);

}  // namespace tessera::worker
