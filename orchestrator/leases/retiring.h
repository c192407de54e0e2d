// Tells owners to release the containers that have been removed, or that nothing has wanted lately.
#pragma once

#include <utility>

#include "orchestrator/leases/demand.h"
#include "orchestrator/leases/mesh.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::orchestrator {

// It learns of every activation from a worker, so its timers never start before it began to lead.
class Retiring {
 public:
  Retiring(Mesh& mesh, const Geometry& geometry, const telemetry::Board& board,
           const Demand& demand, Duration idle_time)
      : mesh_(mesh), geometry_(geometry), board_(board), demand_(demand), idle_time_(idle_time) {}

  // A want of it has begun or ended, or it has become active: its company's idle time starts over.
  void OnUsed(ContainerKey container, Instant now);
  // Its leases have changed, or it has been made or removed.
  void OnChanged(ContainerKey container);

  // Brings the routes up to date.
  void Review(Instant now);

 private:
  struct Timer {
    Instant last_used;
    Instant next_review;
  };

  void ReviewCompany(ContainerKey first, Instant now);
  bool MayRetire(ContainerKey container, Instant now) const;

  Mesh& mesh_;
  const Geometry& geometry_;
  const telemetry::Board& board_;
  const Demand& demand_;
  const Duration idle_time_;
  // Each company goes by its first container.
  absl::btree_set<ContainerKey> changed_;
  absl::flat_hash_map<ContainerKey, Timer> timers_;
  absl::btree_set<std::pair<Instant, ContainerKey>> reviews_;
};

}  // namespace tessera::orchestrator
