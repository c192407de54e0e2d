// Caravans: travellers who go from town to town for ever. README.md says which file shows what.
#pragma once

#include "examples/caravans/traveller.h"
#include "tessera/game.h"

namespace caravans {

// Declares the game's kinds, messages, settings and hooks.
void AddTo(tessera::Game& game);

}  // namespace caravans
