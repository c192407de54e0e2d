// A game for the simulator to run under its faults, and what the checkers need to know of it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/entity_block.h"
#include "common/time.h"
#include "tessera/game.h"
#include "tests/sim/witness.h"

namespace tessera::sim {

class CheckedCluster;

// Its game tells the cluster of every spawn and despawn (Witness::OnSpawn and OnDespawn), and of
// each tick of the entities that count their age (OnEntityTick).
class Workload {
 public:
  virtual ~Workload() = default;

  // Its timeouts should let the mesh settle within a minute.
  virtual std::string WorldFile() const = 0;
  // Changes what that file has given.
  virtual void Adjust(v1::WorldSpec& /*world*/) const {}
  // Called for each worker process.
  virtual Game MakeGame(CheckedCluster& cluster, WorkerProcess& worker) const = 0;
  // They run beside those that every workload has.
  virtual std::vector<std::unique_ptr<Witness>> MakeCheckers(CheckedCluster& /*cluster*/) const {
    return {};
  }

  // What OnEntityTick last reported of the entity before this save of it, or 0.
  virtual std::uint64_t AgeOf(const v1::EntityBlock& /*block*/, std::size_t /*row*/) const {
    return 0;
  }
  // How many entities the seed saves, if that is known.
  virtual std::optional<std::size_t> SeededEntities() const { return std::nullopt; }
  // In a calm mesh, every live entity has been spawned or has reported a tick within this time.
  // Duration::max() suits a game whose entities sleep, or do not report.
  virtual Duration LongestStandstill() const { return std::chrono::milliseconds(500); }
  // `--set` arguments that cut the same world up differently; none if it must stay as it is.
  virtual std::vector<std::string> AnotherGeometry(Random& /*random*/) const { return {}; }
};

}  // namespace tessera::sim
