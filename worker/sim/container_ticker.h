// Runs the game's tick function on one container at a time, and serves the calls that it makes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "tessera/game.h"
#include "worker/sim/contents.h"
#include "worker/sim/neighbour_index.h"
#include "worker/sim/open_container.h"
#include "worker/sim/simulation.h"

namespace tessera::worker {

class ContainerTicker final : private internal::ContainerRuntime {
 public:
  // The game's settings must have been applied.
  ContainerTicker(const Game::Declarations& game, Layouts& layouts, const SimulationHost& host,
                  double tick_hz);

  // Begins a tick. Every container is then shown to neighbour queries before any is run.
  void Begin(Tick tick);
  void ShowToQueries(const Contents& contents);
  // Runs the game, and applies its spawns and despawns.
  void Run(OpenContainer& container);

  // The time since Begin that went on work for all containers, though one of them set it off.
  Duration shared_time() const;

  Tick tick() const { return tick_; }

 private:
  struct Queries {
    std::optional<NeighbourIndex> index;  // If the kind is findable.
    bool warned = false;
  };

  internal::Columns ColumnsOf(std::size_t kind) override;
  std::optional<EntityId> Spawn(std::size_t kind, const Vec3& position, const void* state) override;
  void Despawn(EntityId id) override;
  void Hold(double seconds) override;
  std::size_t FindCandidates(std::size_t kind, const Vec3& center, double radius,
                             internal::CandidateCells& cells) override;

  void ApplySpawns();
  void ApplyDespawns();

  const Game::Declarations& game_;
  Layouts& layouts_;
  const SimulationHost& host_;
  double tick_hz_;
  std::vector<Queries> queries_;  // By kind.
  Tick tick_{};

  // Of the container being run.
  OpenContainer* container_ = nullptr;
  Contents spawned_;
  absl::flat_hash_set<EntityId> despawned_;
};

}  // namespace tessera::worker
