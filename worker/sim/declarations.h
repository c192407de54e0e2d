// Checks what a game has declared, and gives its settings the world's values.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "tessera/game.h"
#include "tessera/v1/world.pb.h"

namespace tessera::worker {

// 1 to 64 of A-Z a-z 0-9 _ -
bool IsName(std::string_view name);

absl::Status CheckDeclarations(const Game::Declarations& game);

// In an unbounded grid, nothing may reach over more cells than a worker can keep watch on.
absl::Status CheckReaches(const Game::Declarations& game, const v1::GridSpec& grid);

// Settings that the world leaves out take their defaults. On an error, none is changed.
absl::Status ApplySettings(const Game::Declarations& game, const v1::WorldSpec& world);

}  // namespace tessera::worker
