// Kinds of entity: what they hold, and how they are saved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "tessera/pose.h"
#include "tessera/setting.h"

namespace tessera {

inline constexpr std::size_t kMaxStateBytes = std::size_t{64} * 1024;
inline constexpr double kMaxCostWeight = 1024;
inline constexpr double kMaxExtentMetres = 10'000;
inline constexpr int kMaxTickInterval = 64;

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

// A container that an entity carries, in that entity's own frame.
struct Deck {
  // A container of its own that is fixed in the deck, such as a cabin.
  struct Room {
    std::string name;
    Vec3 center;
    Vec3 size;
  };

  // With "#" and the carrier's id, this is the container's id. The same goes for a room.
  std::string name = "deck";
  Vec3 center;
  Vec3 size;  // The full extent.
  std::vector<Room> rooms;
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

  // How far an entity reaches from its position, in metres. Neighbour queries find it, and other
  // workers see it, by any part of that sphere.
  double extent = 0;

  // Each entity is in Container::Entities only on every so-manyth tick. They take turns, so the
  // work is spread evenly. Messages reach them on any tick.
  int tick_interval = 1;

  // Whether an awake entity keeps its instance of a scope, or the cells of an unbounded grid around
  // it, simulated. Turn it off for monsters and wildlife, which then stop when nobody is there.
  bool keeps_loaded = true;

  // Whether an awake entity wakes the sleepers that asked to be woken by a visitor.
  bool wakes_sleepers = false;

  // Makes the entity a carrier. The deck moves with its position and turns with `rotation`, or
  // with `yaw_degrees` if there is only that.
  std::optional<Deck> deck;
  std::function<Quaternion(const State&)> rotation;

  // Whether an awake entity boards a deck that it is inside. A carrier boards only a larger deck.
  bool rides = true;

  // Called as an entity boards or leaves a deck, to turn the directions in its state, such as a
  // velocity, into its new frame.
  std::function<void(State&, const Quaternion& turn)> on_turn;
};

// A handle from Game::AddKind, good only with that game. Copy it freely.
template <EntityState State>
class Kind {
 private:
  template <EntityState>
  friend class Placeless;
  friend class Container;
  friend class Game;
  friend class Seeder;
  friend class TestingAccess;

  Kind(std::size_t index, double extent) : index_(index), extent_(extent) {}

  std::size_t index_;
  double extent_;
};

}  // namespace tessera
