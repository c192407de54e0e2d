// The entities on one worker, and the game code that runs on them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/geometry/geometry.h"
#include "worker/sim/host.h"
#include "worker/sim/samples.h"
#include "worker/sim/save_history.h"

namespace tessera {
class Game;
}

namespace tessera::worker {

// What the store needs to know of a container that comes to rest.
struct Remains {
  // Of the entities that are saved.
  std::vector<EntityId> ids;
  // See LeaseRecord.wake_tick.
  Tick wake_tick{};
};

// It knows nothing of leases, peers or the store, and does no I/O. Batches passed in have been
// through Validate.
class Simulation {
 public:
  // Fails if the game's declarations are wrong, or the world's [game] settings do not fit them.
  // `game` and `geometry` outlive the simulation.
  static absl::StatusOr<std::unique_ptr<Simulation>> Create(const Game& game,
                                                            const v1::WorldSpec& world,
                                                            const Geometry& geometry,
                                                            SimulationHost host);
  ~Simulation();

  // Runs the game's seed function, as if in that tick. The entities, less transient ones, are
  // returned by home container and not kept.
  std::vector<v1::Batch> Seed(Tick tick);

  // Content. Prepare and Release call the game's hooks, and alternate for each container.
  void Prepare(ContainerKey container);
  bool IsPrepared(ContainerKey container) const;
  void Release(ContainerKey container);

  // Starts to simulate a prepared container, from the batches that Snapshot made of it, if any.
  // On an error nothing is opened.
  absl::Status Open(ContainerKey container, std::span<const std::string> saved);
  // Stops simulating it, and gives up its entities, in order, for its next owner.
  v1::Batch HandOver(ContainerKey container);
  // Stops simulating it, and drops them.
  void Close(ContainerKey container);
  // If nothing in an open container needs it to be simulated, readies it for its last snapshot.
  std::optional<Remains> TryToRest(ContainerKey container);
  void OnGeometryChanged();

  // Adds entities from elsewhere to the open container that the batch names. They count as
  // changed, and must not be here already. A batch from HandOver keeps its order if it is the first
  // thing in a container; other arrivals are ordered by id.
  void Insert(const v1::Batch& batch);

  // Ticks every open container, carries out what the game has asked for, and moves entities to
  // their new homes. Those bound for other workers are removed and returned, a batch a container.
  std::vector<v1::Batch> RunTick(Tick tick, Surroundings& surroundings);
  // Wants the on-demand containers that this worker's entities, or their mail, keep loaded.
  void WantAnchored(Surroundings& surroundings);

  // What has changed in an open container since it was opened or last snapshotted, if anything.
  // With `everything`, also the changes that kinds saved less often are still holding back.
  std::optional<ContainerChanges> Snapshot(ContainerKey container, bool everything);
  // See ContainerEdits.
  bool has_urgent_edits() const;
  std::vector<v1::ContainerEdit> TakeEdits();

  // Starts a new measuring window.
  WorldSample Sample();
  // Visits an open container's entities of every presence, and its riders, until `visit` returns
  // false.
  void VisitEntities(ContainerKey container, EntityVisitor visit) const;

  // Without those that have been despawned.
  std::size_t entity_count() const;
  // Those of them that this build of the game cannot read.
  std::size_t dormant_count() const;

  // For the parts of a worker that work on entities directly.
  World& world();

 private:
  struct State;
  explicit Simulation(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace tessera::worker
