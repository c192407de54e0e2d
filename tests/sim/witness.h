// What can be observed of a run. The game and the fakes report it, and the checkers listen.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "orchestrator/store/ledger.h"
#include "tessera/v1/control.pb.h"
#include "tessera/v1/saves.pb.h"

namespace tessera::sim {

class WorkerProcess;

// The store's real contents.
struct Stored {
  store::Ledger ledger;
  // Each saved entity, with its Workload::AgeOf. Those that have ended do not count.
  absl::flat_hash_map<EntityId, std::uint64_t> ages;
  std::vector<EntityId> doubled;
  // Those that are saved in on-demand containers, which need not be simulated.
  absl::flat_hash_map<EntityId, ContainerKey> on_demand;
};

class Witness {
 public:
  virtual ~Witness() = default;

  virtual void OnSpawn(EntityId /*id*/) {}
  virtual void OnDespawn(EntityId /*id*/) {}
  // `age` counts this tick.
  virtual void OnEntityTick(const WorkerProcess& /*worker*/, EntityId /*id*/,
                            std::uint64_t /*age*/) {}
  virtual void OnUpdate(const v1::Update& /*update*/) {}
  virtual void OnSaveSent(const v1::SaveRequest& /*save*/) {}
  virtual void OnCommit(const Stored& /*before*/, const Stored& /*after*/) {}
  // Every 100 ms.
  virtual void OnInspection() {}
  // Faults have stopped, and the mesh has had ample time.
  virtual void OnCalm() {}
  // After a stop that reported no loss.
  virtual void OnStopped() {}
};

}  // namespace tessera::sim
