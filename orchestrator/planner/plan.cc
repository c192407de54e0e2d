#include "orchestrator/planner/plan.h"

#include <algorithm>

#include "common/geometry/geometry.h"

namespace tessera::planner {

Index Fleet::IndexOf(ContainerKey container) const {
  // Authored containers come first, and their keys count from zero.
  if (Raw(container) < placements.size() && placements[Raw(container)].container == container) {
    return static_cast<Index>(Raw(container));
  }
  const auto found = std::ranges::lower_bound(placements, container, {}, &Placement::container);
  if (found == placements.end() || found->container != container) return kNoIndex;
  return static_cast<Index>(found - placements.begin());
}

Index Fleet::IndexOf(std::string_view id, const Geometry& geometry) const {
  const std::optional<ContainerKey> container = geometry.Find(id);
  return container ? IndexOf(*container) : kNoIndex;
}

Slot Fleet::SlotOf(WorkerId worker) const {
  const auto found = std::ranges::lower_bound(workers, worker, {}, &FleetWorker::id);
  if (found == workers.end() || found->id != worker) return kNoSlot;
  return static_cast<Slot>(found - workers.begin());
}

std::vector<Slot> Fleet::Owners() const {
  std::vector<Slot> owners(placements.size());
  // Neighbours mostly share an owner, which saves the search.
  WorkerId last = kNoWorker;
  Slot slot = kNoSlot;
  for (Index index = 0; index < placements.size(); ++index) {
    if (placements[index].owner != last) {
      last = placements[index].owner;
      slot = SlotOf(last);
    }
    owners[index] = slot;
  }
  return owners;
}

}  // namespace tessera::planner
