#include "orchestrator/planner/capacity_flags.h"

#include <utility>

namespace tessera::planner {
namespace {

constexpr double kRelease = 0.9;

}  // namespace

void CapacityFlags::Update(const Fleet& fleet, const Loads& loads, std::span<const Slot> owners,
                           std::span<const Load> worker_loads) {
  if (limit_ <= 0) return;
  const auto is_full = [this](const Load& load, float capacity, const auto& flagged, auto id) {
    if (load.Peak() < kRelease * limit_ * capacity) return false;
    return load.Peak() >= static_cast<float>(limit_) * capacity || flagged.contains(id);
  };
  absl::btree_set<WorkerId> workers;
  for (Slot slot = 0; slot < fleet.workers.size(); ++slot) {
    const FleetWorker& worker = fleet.workers[slot];
    if (is_full(worker_loads[slot], worker.capacity, workers_, worker.id))
      workers.insert(worker.id);
  }
  workers_ = std::move(workers);

  absl::btree_set<ContainerKey> containers;
  for (Index index = 0; index < owners.size(); ++index) {
    const float capacity = owners[index] != kNoSlot ? fleet.workers[owners[index]].capacity : 1;
    const ContainerKey& container = fleet.placements[index].container;
    if (is_full(loads.MeasuredLoadOf(index), capacity, containers_, container))
      containers.insert(container);
  }
  containers_ = std::move(containers);
}

}  // namespace tessera::planner
