// Draws what workers have reported: costs, seam traffic, carried containers and entities.
#pragma once

#include "orchestrator/map/numbering.h"
#include "orchestrator/map/snapshot.h"
#include "tessera/v1/map.pb.h"

namespace tessera::orchestrator {

// Entities are drawn only if the frame has that field.
void DrawReports(const MapSnapshot& snapshot, const MapNumbering& numbering, v1::MapFrame& frame);

}  // namespace tessera::orchestrator
