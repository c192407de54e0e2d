#include "orchestrator/planner/problem.h"

#include <utility>

namespace tessera::planner {

std::vector<Index> Problem::Unplaced() const {
  std::vector<Index> unplaced;
  for (Index unit = 0; unit < units.size(); ++unit) {
    if (owners[unit] == kNoSlot && units[unit].mobility == Mobility::kFree)
      unplaced.push_back(unit);
  }
  return unplaced;
}

void Problem::Move(Index unit, Slot to) {
  const Slot from = std::exchange(owners[unit], to);
  if (from != kNoSlot) workers[from].load -= units[unit].load;
  if (to != kNoSlot) workers[to].load += units[unit].load;
}

float Problem::LargestCapacity() const {
  float largest = 0;
  for (const Worker& worker : workers) {
    if (worker.open) largest = std::max(largest, worker.capacity);
  }
  return largest;
}

float Problem::FairShare() const {
  // What each worker could not shed: its fixed units, or its heaviest one on the largest worker.
  struct Floor {
    Load load;
    float capacity = 0;
  };
  std::vector<Floor> floors(workers.size());
  std::vector<Load> heaviest(workers.size());
  for (Index unit = 0; unit < units.size(); ++unit) {
    const Slot owner = owners[unit];
    if (!IsOpen(owner)) continue;
    if (units[unit].mobility == Mobility::kFixed) {
      floors[owner].load += units[unit].load;
    } else if (units[unit].load.Peak() > heaviest[owner].Peak()) {
      heaviest[owner] = units[unit].load;
    }
  }
  const float largest = LargestCapacity();
  Floor pool;
  for (Slot slot = 0; slot < workers.size(); ++slot) {
    floors[slot].capacity = workers[slot].capacity;
    if (!workers[slot].open) continue;
    pool = {pool.load + workers[slot].load, pool.capacity + workers[slot].capacity};
    floors.push_back({heaviest[slot], largest});
  }
  const auto level_of = [](const Floor& floor) { return floor.load.Peak() / floor.capacity; };
  std::erase_if(floors, [](const Floor& floor) { return floor.load.Peak() <= 0; });
  std::ranges::sort(floors, std::greater(), level_of);
  for (const Floor& floor : floors) {
    const Floor rest{pool.load - floor.load, pool.capacity - floor.capacity};
    // The last of the load is kept, so that there is still a share to measure against.
    const bool is_last = rest.load.Peak() < 1e-4F * floor.load.Peak() || rest.capacity < 1e-3F;
    if (level_of(floor) <= level_of(pool) || is_last) break;
    pool = rest;
  }
  return level_of(pool);
}

}  // namespace tessera::planner
