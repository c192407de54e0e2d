// What the planner is told, and what it decides.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "common/ids.h"

namespace tessera {
class Geometry;

namespace planner {

struct FleetWorker {
  WorkerId id;
  std::string name;
  // Its containers are to be moved away, held or not.
  bool leaving = false;
  // It may be given containers. Never true while it is leaving.
  bool accepting = true;
  // How much load it can take, where 1 is a whole tick period and a whole link. Above zero.
  float capacity = 1;
};

struct Placement {
  ContainerKey container{};
  // During a move, the new owner. kNoWorker for an orphan.
  WorkerId owner = kNoWorker;
  // It is loading, moving, being recovered or quarantined: this plan must leave it alone.
  bool busy = false;
  bool moving = false;
  // It is to have a worker to itself, so long as that leaves one for the rest.
  bool dedicated = false;
  // Containers with the same number, other than zero, share a worker where the balance allows.
  std::uint32_t affinity = 0;
  // For an orphan: how many entities it has saved.
  std::uint64_t saved_entities = 0;
  // For an orphan: the worker that needs it beside its own, if any.
  WorkerId wanted_on = kNoWorker;
  // The worker that it must be on. It counts for nothing while that one is absent or leaving.
  WorkerId pinned_to = kNoWorker;
};

// A container's position in Fleet::placements.
using Index = std::uint32_t;
inline constexpr Index kNoIndex = std::numeric_limits<Index>::max();

// A worker's position in Fleet::workers.
using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = std::numeric_limits<Slot>::max();

struct Fleet {
  // kNoIndex or kNoSlot for what is not listed.
  Index IndexOf(ContainerKey container) const;
  Index IndexOf(std::string_view id, const Geometry& geometry) const;
  Slot SlotOf(WorkerId worker) const;

  // The slot of each placement's owner.
  std::vector<Slot> Owners() const;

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

}  // namespace planner
}  // namespace tessera
