// Checks what a game has declared, and gives its settings the world's values.
#pragma once

#include "absl/status/status.h"
#include "tessera/game.h"
#include "tessera/v1/world.pb.h"

namespace tessera::worker {

absl::Status CheckDeclarations(const Game::Declarations& game);

// Settings that the world leaves out take their defaults. On an error, none is changed.
absl::Status ApplySettings(const Game::Declarations& game, const v1::WorldSpec& world);

}  // namespace tessera::worker
