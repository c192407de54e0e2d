// A container, one of the boxes that the world is cut into, as the tick function sees it.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "tessera/entities.h"
#include "tessera/ids.h"
#include "tessera/internal/runtime.h"
#include "tessera/kind.h"
#include "tessera/random.h"
#include "tessera/vec3.h"

namespace tessera {

// Spawns are refused beyond this. An entity takes 40 bytes and its state.
inline constexpr std::size_t kMaxContainerBytes = std::size_t{128} * 1024 * 1024;
inline constexpr double kMaxHoldSeconds = 120;

struct ContainerBox {
  Vec3 center;
  Vec3 size;                                      // The full extent.
  std::array<double, 4> rotation = {0, 0, 0, 1};  // A unit quaternion: x, y, z, w.
};

struct ContainerInfo {
  std::string id;
  ContainerBox box;
};

// A tick writes only its own container, and reads the world as the tick before left it. When the
// tick function returns, spawns apply in the order of their calls, then despawns, and then the
// entities that have left the box move to their new containers.
class Container {
 public:
  // The runtime makes these.
  Container(const ContainerInfo& info, Tick tick, double dt, internal::ContainerRuntime& runtime)
      : info_(info), tick_(tick), dt_(dt), runtime_(runtime) {}

  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  const std::string& id() const { return info_.id; }
  const ContainerBox& box() const { return info_.box; }
  Tick tick() const { return tick_; }
  // The seconds that one tick stands for. It never varies.
  double dt() const { return dt_; }

  // Spawn and Despawn may be called while iterating: the range does not change.
  template <typename State>
  EntityRange<State> Entities(Kind<State> kind) {
    const internal::Columns columns = runtime_.ColumnsOf(kind.index_);
    return {columns.size, columns.ids, columns.positions, static_cast<State*>(columns.states)};
  }

  // Makes an entity, anywhere in the world, that takes part from the next tick. Returns nothing if
  // the position is not finite, if this container would pass kMaxContainerBytes, or while the
  // worker refuses spawns because it cannot reach the store.
  template <typename State>
  std::optional<EntityId> Spawn(Kind<State> kind, const Vec3& position,
                                const std::type_identity_t<State>& state = {}) {
    return runtime_.Spawn(kind.index_, position, &state);
  }

  // Ends an entity of this container, or one that it has just spawned. Other ids are ignored.
  void Despawn(EntityId id) { runtime_.Despawn(id); }

  // Calls `visit` for each entity of a findable kind that was within `radius` of `center` when
  // this tick began, in any container on this worker. That includes the entity that asks. They do
  // not come nearest first. A `visit` that returns bool ends the search by returning false.
  template <typename State, std::invocable<const Neighbour<State>&> Visit>
  void ForEachNear(Kind<State> kind, const Vec3& center, double radius, Visit visit) const {
    internal::CandidateCells cells;
    const std::size_t count = runtime_.FindCandidates(kind.index_, center, radius, cells);
    for (const std::span<const internal::Candidate> cell : std::span(cells).first(count)) {
      for (const internal::Candidate& candidate : cell) {
        if (LengthSquared(candidate.position - center) > radius * radius) continue;
        const Neighbour<State> neighbour{candidate.id, candidate.position,
                                         *static_cast<const State*>(candidate.state)};
        if constexpr (std::is_void_v<decltype(visit(neighbour))>) {
          visit(neighbour);
        } else if (!visit(neighbour)) {
          return;
        }
      }
    }
  }

  // A sequence that depends only on the entity and the tick, so a second call repeats it. Keep the
  // generator, or Fork it for each purpose.
  Random RandomFor(EntityId id) const { return Random(Raw(tick_)).Fork(Raw(id)); }

  // The same for what the container does itself, such as spawning.
  Random RandomForContainer() const {
    Random random = RandomFor(EntityId{0});
    for (const char letter : id()) random = random.Fork(static_cast<unsigned char>(letter));
    return random;
  }

  // Asks that load balancing leave this container on its worker for a time, as during a boss
  // fight. Capped at kMaxHoldSeconds; of several holds, the one that ends last counts.
  void Hold(double seconds) { runtime_.Hold(seconds); }

 private:
  const ContainerInfo& info_;
  Tick tick_;
  double dt_;
  internal::ContainerRuntime& runtime_;
};

}  // namespace tessera
