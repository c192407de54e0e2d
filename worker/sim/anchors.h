// What keeps on-demand containers simulated, and what is left to say of one that comes to rest.
#pragma once

#include "common/geometry/geometry.h"
#include "worker/sim/host.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

// An anchor is an awake entity of a kind with `keeps_loaded`.
bool HasAnchor(const OpenContainer& container);

// Wants each container that has an anchor, and the cells of an unbounded grid that one is near:
// within a quarter of a cell, or the ghost band if that is wider.
void WantAnchored(Residents& residents, const Geometry& geometry, Surroundings& surroundings);

// When the first of its sleepers that would be an anchor is due to wake. Zero if none is.
Tick FirstAlarmIn(const OpenContainer& container);

}  // namespace tessera::worker
