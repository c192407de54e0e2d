// Remembers that Game::OnCreate has run for a container, or that a home's character exists.
#pragma once

#include "worker/sim/open_container.h"

namespace tessera::worker {

// The mark is an entity that the game never sees. It is therefore saved, moved and rolled back
// together with the entities that the hook spawned, by the rules that keep any entity.

bool IsMarked(const OpenContainer& container);
// Only cells of an unbounded grid and containers of an instance are created.
bool NeedsCreating(const OpenContainer& container);
void MarkCreated(OpenContainer& container, EntityId mark);

// See Container::Forget.
void MarkForgotten(OpenContainer& container);
// Takes the mark away if the container is to be forgotten, and holds nothing else.
void ForgetIfEmpty(OpenContainer& container);

}  // namespace tessera::worker
