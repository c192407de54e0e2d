// Keeps the carried floors in step with their carriers.
#pragma once

#include <cstddef>
#include <vector>

#include "worker/sim/host.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

// Where a carrier's frame lies in the frame of its floor. It runs game code.
Pose MountOf(const internal::KindDeclaration& kind, const Vec3& position, const void* state);

// Makes a floor for each deck and room of each carrier, and gives it its frame. Returns them, each
// after the floor that its carrier is on. With a `dt`, the carriers have just moved for that long.
std::vector<Floor*> SurveyDecks(Contents& contents, double dt = 0);

// Surveys the open containers: with a `dt` all, and otherwise those that have been rearranged.
// Riders whose carrier is in another one follow it there, and those whose carrier is not on this
// worker, or has been despawned, are put down where they are.
void SettleDecks(Residents& residents, const SimulationHost& host, double dt = 0);

}  // namespace tessera::worker
