// The entities on one worker, and the game code that runs on them.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/entity_block.h"
#include "common/geometry/geometry.h"
#include "common/time.h"
#include "tessera/v1/traits.pb.h"
#include "tessera/v1/world.pb.h"

namespace tessera {
class Game;
}

namespace tessera::worker {

inline constexpr std::int64_t kNoGameCode = -1;

// What a simulation needs from its surroundings.
struct SimulationHost {
  // A fresh id, or nothing while spawns must be refused.
  std::function<std::optional<EntityId>()> mint_id;
  // A cheap monotonic clock, read around each container's tick.
  std::function<Duration()> clock;
  // CPU time of the calling thread, read around each whole tick.
  std::function<Duration()> cpu_clock;
  // The index of the container whose game code is running, or kNoGameCode. Other threads and
  // signal handlers read it.
  std::atomic<std::int64_t>* running_container = nullptr;
};

// What a save must write for one container.
struct ContainerChanges {
  bool whole = false;
  std::string batch;                 // A serialised v1::Batch.
  std::size_t entities_written = 0;  // Those that are new or changed.
};

struct ContainerSample {
  ContainerKey container;
  std::size_t entities = 0;
  double cost = 0;  // The sum of its entities' weights.
  // Mean CPU time a tick; nothing until ten ticks have been measured.
  std::optional<Duration> tick_time;
  Duration hold{};  // What remains of the game's hold.
};

struct EntitySample {
  EntityId id;
  Hops hops = 0;
  // In the world's frame, also for a rider.
  Vec3 position;
  double yaw_degrees = 0;
  bool transient = false;
  std::string_view kind;
  std::span<const std::byte> state;
  v1::Presence presence = v1::PRESENCE_AWAKE;
  // What it rides in, or 0.
  EntityId carrier{};
  // Null for most.
  const v1::Traits* traits = nullptr;
};

// It knows nothing of leases, peers or the store, and does no I/O. Batches passed in have been
// through Validate and name a container of the geometry.
class Simulation {
 public:
  // Fails if the game's declarations are wrong, or the world's [game] settings do not fit them.
  // `game` outlives the simulation.
  static absl::StatusOr<std::unique_ptr<Simulation>> Create(const Game& game,
                                                            const v1::WorldSpec& world,
                                                            const Geometry& geometry,
                                                            SimulationHost host);
  ~Simulation();

  // Runs the game's seed function. The entities, less transient ones, are returned by home
  // container and not kept.
  std::vector<v1::Batch> Seed();

  // Content. Prepare and Release call the game's hooks, and alternate for each container.
  void Prepare(ContainerKey container);
  bool IsPrepared(ContainerKey container) const;
  void Release(ContainerKey container);

  // Starts to simulate a prepared container, from the batches that Snapshot made of it, if any.
  // On an error nothing is opened.
  absl::Status Open(ContainerKey container, std::span<const std::string> saved);
  // Stops simulating it, and gives up all its entities, in order.
  v1::Batch Close(ContainerKey container);

  // Adds entities from elsewhere to the open container that the batch names. They count as
  // changed, and must not be here already. A batch from Close keeps its order if it is the first
  // thing in a container that has not ticked yet; other arrivals are ordered by id.
  void Insert(const v1::Batch& batch);

  // Ticks every open container, applies spawns and despawns, and moves entities to their new
  // homes. Those whose home is not open here are removed and returned, one batch a destination,
  // if `can_send_to` agrees; otherwise they stay where they are.
  std::vector<v1::Batch> RunTick(Tick tick, absl::FunctionRef<bool(ContainerKey)> can_send_to);

  // What has changed in an open container since it was opened or last snapshotted, if anything.
  // With `everything`, also the changes that kinds saved less often are still holding back.
  std::optional<ContainerChanges> Snapshot(ContainerKey container, bool everything);

  // Every open container, in ascending order. Starts a new measuring window.
  std::vector<ContainerSample> Sample();
  // Visits an open container's entities until `visit` returns false.
  void VisitEntities(ContainerKey container,
                     absl::FunctionRef<bool(const EntitySample&)> visit) const;

  std::size_t entity_count() const;
  // Those of them that this build of the game cannot read.
  std::size_t dormant_count() const;

 private:
  struct State;
  explicit Simulation(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace tessera::worker
