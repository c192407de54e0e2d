// Splits containers by hand, as only tests do.
#pragma once

#include "common/geometry/geometry.h"
#include "common/geometry/partition.h"
#include "orchestrator/store/commands.h"

namespace tessera::sim {

// Cuts a container or a piece across one of its axes, that share of the way along.
inline store::command::Split CutAcross(const Geometry& geometry, ContainerKey container, int axis,
                                       double share, WorkerId owner) {
  const OrientedBox whole(geometry.WholeBoxOf(container));
  const auto [low, high] = whole.LocalBoundsOf(OrientedBox(geometry.BoxOf(container)));
  return {container,
          {{.axis = static_cast<std::uint32_t>(axis),
            .offset = Along(low + (high - low) * share, axis),
            .owner = owner}}};
}

}  // namespace tessera::sim
