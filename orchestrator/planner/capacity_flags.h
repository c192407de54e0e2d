// Says which containers and workers are full, without flickering.
#pragma once

#include <span>
#include <vector>

#include "absl/container/btree_set.h"
#include "orchestrator/planner/loads.h"
#include "orchestrator/planner/plan.h"

namespace tessera::planner {

// A flag goes up when smoothed, measured load reaches the limit, and down at nine tenths of it.
// A container's own flag is about its load alone: a door is shut if either flag is up.
class CapacityFlags {
 public:
  // `limit` is a share of a worker's capacity. If it is not positive, no flag goes up.
  explicit CapacityFlags(double limit) : limit_(limit) {}

  // `worker_loads` and `owners` are by slot and by index.
  void Update(const Fleet& fleet, const Loads& loads, std::span<const Slot> owners,
              std::span<const Load> worker_loads);

  const absl::btree_set<ContainerKey>& containers() const { return containers_; }
  const absl::btree_set<WorkerId>& workers() const { return workers_; }

 private:
  double limit_;
  absl::btree_set<ContainerKey> containers_;
  absl::btree_set<WorkerId> workers_;
};

}  // namespace tessera::planner
