// Draws one frame of the map.
#pragma once

#include "orchestrator/map/numbering.h"
#include "orchestrator/map/snapshot.h"
#include "tessera/v1/map.pb.h"

namespace tessera::orchestrator {

v1::MapFrame DrawFrame(const MapSnapshot& snapshot, const MapNumbering& numbering,
                       bool with_entities);

}  // namespace tessera::orchestrator
