// Kinds of entity: what they hold, and how they are saved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>

#include "tessera/setting.h"

namespace tessera {

inline constexpr std::size_t kMaxStateBytes = std::size_t{64} * 1024;
inline constexpr double kMaxCostWeight = 1024;

// What an entity holds beside its id and position. It is saved and sent to other workers byte for
// byte, so it must hold no pointers: refer to another entity by its EntityId.
template <typename State>
concept EntityState = std::is_trivially_copyable_v<State> && sizeof(State) <= kMaxStateBytes &&
                      alignof(State) <= alignof(std::max_align_t);

// An entity's state as an older build of the game wrote it.
struct OldState {
  std::uint32_t version = 0;
  std::span<const std::byte> bytes;

  // The bytes as the struct of that version, or nothing if their sizes differ.
  template <EntityState State>
  std::optional<State> As() const {
    if (bytes.size() != sizeof(State)) return std::nullopt;
    State state;
    std::memcpy(&state, bytes.data(), sizeof(State));
    return state;
  }
};

template <EntityState State>
struct KindOptions {
  // Raise it whenever State's layout or meaning changes.
  std::uint32_t version = 1;

  // Converts from any older version. An entity that this build cannot read, or for which this
  // returns nothing, lies dormant: unseen by the game, but kept and saved as it is.
  std::function<std::optional<State>(const OldState&)> migrate;

  // Transient entities, such as projectiles, cross between workers but are never saved.
  bool transient = false;

  // Changes to these entities may wait this long to be saved; by default they are in every save.
  // That one has appeared, gone or changed container never waits.
  double save_seconds = 0;

  // What one entity adds to its container's reported cost. Clamped to 0..kMaxCostWeight.
  double cost_weight = 1;

  // Whether neighbour queries find this kind. Turning it off spares a copy of each entity a tick.
  Setting<bool> findable = true;

  // Which way an entity faces on the operators' map, about the y axis: 0 is +z, and 90 is +x.
  std::function<double(const State&)> yaw_degrees;
};

// A handle from Game::AddKind, good only with that game. Copy it freely.
template <EntityState State>
class Kind {
 private:
  friend class Container;
  friend class Game;
  friend class Seeder;
  friend class TestingAccess;

  explicit Kind(std::size_t index) : index_(index) {}

  std::size_t index_;
};

}  // namespace tessera
