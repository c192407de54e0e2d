// Takes entities on to the decks that they step into, and off those that they step out of.
#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/geometry/geometry.h"
#include "worker/sim/crossings.h"

namespace tessera::worker {

// A deck as it lay when the tick began, which is where the game has seen it.
struct Berth {
  EntityId carrier;
  const Deck* deck;
  Pose frame;
  // The leased container that the carrier is in.
  ContainerKey container;
};

// An entity boards the smallest deck that holds it, among those whose carriers share its frame.
// It leaves by the world's hysteresis.
class Boarding {
 public:
  Boarding(Residents& residents, const Geometry& geometry, Crossings& crossings)
      : residents_(residents), geometry_(geometry), crossings_(crossings) {}

  // `ghosts` are the decks whose carriers stand on the ground of other workers.
  void Begin(std::span<const Berth> ghosts);
  // Just after a container and its decks have run.
  void FindSteps(const OpenContainer& container);
  // Once the decks have been settled in their new places.
  void TakeSteps(const SimulationHost& host, Surroundings& surroundings);

 private:
  struct Boarder {
    EntityId id;
    Berth berth;
    Vec3 position;  // On the deck.
  };

  void Announce(const Berth& berth);
  void FindBoarders(const Floor& floor, std::span<const Berth> berths);
  void FindWalkers(const Floor& floor);
  void Board(const Boarder& boarder, Surroundings& surroundings);
  void Walk(EntityId id);
  // The room that a rider belongs in, or nothing if it has left the deck.
  std::optional<std::uint32_t> RoomOf(const Resident& rider) const;

  Residents& residents_;
  const Geometry& geometry_;
  Crossings& crossings_;
  // The decks on the ground that reach into each container.
  absl::flat_hash_map<ContainerKey, std::vector<Berth>> berths_;
  std::vector<Boarder> boarders_;
  // Riders who are no longer in their deck or room.
  std::vector<EntityId> walkers_;
  std::vector<ContainerKey> near_;  // Kept for its memory.
};

}  // namespace tessera::worker
