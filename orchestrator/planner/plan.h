// What the planner is told, and what it decides.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/ids.h"

namespace tessera::planner {

struct FleetWorker {
  WorkerId id;
  std::string name;
  // Its containers are to be moved away, held or not.
  bool leaving = false;
  // It may be given containers. Never true while it is leaving.
  bool accepting = true;
};

struct Placement {
  ContainerKey container{};
  // During a move, the new owner. kNoWorker for an orphan.
  WorkerId owner = kNoWorker;
  // It is loading, moving, being recovered or quarantined: this plan must leave it alone.
  bool busy = false;
  bool moving = false;
  // For an orphan: how many entities it has saved.
  std::uint64_t saved_entities = 0;
  // For an orphan: the worker that needs it beside its own, if any.
  WorkerId wanted_on = kNoWorker;
};

// A container's position in Fleet::placements.
using Index = std::uint32_t;

struct Fleet {
  std::optional<Index> Find(ContainerKey container) const {
    // Authored containers come first, and their keys count from zero.
    if (Raw(container) < placements.size() && placements[Raw(container)].container == container) {
      return static_cast<Index>(Raw(container));
    }
    const auto found = std::ranges::lower_bound(placements, container, {}, &Placement::container);
    if (found == placements.end() || found->container != container) return std::nullopt;
    return static_cast<Index>(found - placements.begin());
  }

  // In ascending order of id. Only a busy container has an owner that is not listed.
  std::vector<FleetWorker> workers;
  // The containers that have an owner or need one, in ascending order of key.
  std::vector<Placement> placements;
};

struct Assignment {
  ContainerKey container;
  WorkerId from = kNoWorker;
  WorkerId to = kNoWorker;
  std::string reason;
};

}  // namespace tessera::planner
