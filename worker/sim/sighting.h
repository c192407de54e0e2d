// One entity as others see it, and where a worker's sight gets those of other workers.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "common/geometry/keys.h"
#include "common/time.h"
#include "worker/sim/contents.h"

namespace tessera::worker {

struct OpenContainer;

// What all the entities of a table have in common.
struct Likeness {
  // The leased container that they are in, or have just left for.
  ContainerKey container{};
  std::size_t kind = 0;
  bool asleep = false;
  bool riding = false;
};

inline Likeness LikenessOf(const Table& table) {
  return {.container = table.floor().contents().container(),
          .kind = table.key().slot,
          .asleep = !table.is_awake(),
          .riding = !table.floor().is_ground()};
}

// It points to the entity's state, and is good for as long as that is.
struct Sighting : Likeness {
  EntityId id{};
  Hops hops = 0;
  Vec3 position{};  // In the world's frame.
  std::span<const std::byte> state{};
};

inline Sighting SightingOf(const Table& table, std::size_t row) {
  return {LikenessOf(table),
          table.ids()[row],
          table.hops()[row],
          table.floor().ToWorld(table.positions()[row]),
          {table.StateAt(row), table.state_size()}};
}

// At least one ghost, and all alike.
struct GhostColumns : Likeness {
  std::span<const EntityId> ids;
  std::span<const Vec3> positions;  // In the world's frame.
  std::span<const std::byte> states;
};

// Whether a table's entities are somewhere, and known to the game.
inline bool IsInSight(const Table& table) {
  return table.layout().kind != nullptr && table.presence() != v1::PRESENCE_ENDED &&
         !IsBoxless(table.floor().contents().container());
}

// Whether they are sleepers that need no attention from tick to tick: not riders, whom their deck
// moves, nor carriers, who can be boarded.
inline bool LiesStill(const Table& table) {
  return IsInSight(table) && !table.is_awake() && table.floor().is_ground() &&
         !table.layout().kind->deck;
}

// It has at most one ghost of any entity, and all are of the game's kinds.
class GhostSource {
 public:
  virtual ~GhostSource() = default;

  // Those that do not lie still, less any that is a resident. For the tick that is beginning.
  virtual std::span<const GhostColumns> moving() const = 0;
  // Nothing unless it lies still. When the answer changes, the id goes into Directory::stirred.
  virtual std::optional<Sighting> FindStill(EntityId id) const = 0;

  // Just after a container's game code, while its entities are in the cache. Returns the time that
  // it took, by the cheap clock.
  virtual Duration OnContainerRun(const OpenContainer& container) = 0;
};

}  // namespace tessera::worker
