#include "orchestrator/map/snapshot.h"

#include <algorithm>

namespace tessera::orchestrator {
namespace {

void CopyMoves(const Mesh& mesh, MapSnapshot& snapshot) {
  for (const auto& [epoch, move] : mesh.moves().in_progress()) {
    if (IsBoxless(move.container)) continue;
    snapshot.moving.push_back(move.container);
    if (snapshot.moves.size() == MapSnapshot::kMaxMoves) continue;
    snapshot.moves.push_back({mesh.moves().AssignmentOf(epoch), move.stage});
  }
}

}  // namespace

MapSnapshot TakeMapSnapshot(const Core& core, Instant now) {
  MapSnapshot snapshot{.now = now,
                       .wall_time = core.WallTimeAt(now),
                       .tick = core.clock().TickAt(now),
                       .geometry = core.geometry(),
                       .cost = telemetry::CostModel::From(core.config())};
  // Until then, the ledger's keys are those of another world file.
  if (!core.IsAdopted()) return snapshot;

  const Mesh& mesh = core.mesh();
  snapshot.live.assign(core.demand().live().begin(), core.demand().live().end());
  snapshot.tenancy = mesh.tenancy();
  for (const auto& [id, record] : mesh.ledger().workers()) {
    snapshot.workers.push_back({id, record.name(), record.fenced()});
  }
  std::ranges::stable_sort(snapshot.workers, {}, &MapSnapshot::Worker::name);
  snapshot.postings = core.board().Postings(now);
  snapshot.holds = core.board().LiveHolds(now);
  snapshot.pins = core.steering().Pins();
  snapshot.shut_portals = FindShutPortals(core, now);
  CopyMoves(mesh, snapshot);
  const auto& quarantined = mesh.ledger().world().quarantined();
  snapshot.quarantined.assign(quarantined.begin(), quarantined.end());
  const auto& full = core.scheduler().balancer().at_capacity().containers();
  snapshot.at_capacity.assign(full.begin(), full.end());
  return snapshot;
}

}  // namespace tessera::orchestrator
