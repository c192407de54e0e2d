// The characters on one worker: how they are made, and how they come and go between their homes and
// the world.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/btree_set.h"
#include "tessera/game.h"
#include "worker/sim/crossings.h"
#include "worker/sim/sleepers.h"

namespace tessera::worker {

inline const v1::Character& CharacterOf(const Resident& resident) {
  return resident.traits().character();
}
inline const v1::Session& SessionOf(const Resident& resident) {
  return CharacterOf(resident).session();
}
// The character's next save has its state too, as of the same moment.
inline v1::Character& EditCharacter(const Resident& resident) {
  return *resident.EditTraits().mutable_character();
}
inline v1::Session& EditSession(const Resident& resident) {
  return *EditCharacter(resident).mutable_session();
}

// A character is made in its home together with a mark, and stays there until both are committed.
// A home that has no mark therefore has no character, anywhere.
class Characters {
 public:
  // The parts of a World that it works with.
  struct Parts {
    const Game::Declarations& game;
    const Geometry& geometry;
    const SimulationHost& host;
    Residents& residents;
    Sleepers& sleepers;
    Crossings& crossings;
  };

  explicit Characters(const Parts& parts) : parts_(parts) {}

  void OnArrived(EntityId id);
  // Those that are here and that the game can read, in ascending order.
  std::vector<EntityId> List();
  // Even one that the game cannot read.
  std::optional<Resident> Find(EntityId id) const;
  // No login could find a character that had come to rest anywhere but in its home.
  static bool KeepOpen(const OpenContainer& container);

  // Does nothing unless its home is open here and has no mark. The game has characters.
  void CreateIfMissing(std::string_view name, Tick tick);

  // Some newborn is not in the save that is under way.
  bool needs_saving() const { return needs_saving_; }
  void OnSnapshot(bool last);
  void OnCommitted();

  // For one that is at home with a session. ChoosePlace runs the game's hook; Enter is called on
  // each tick after that.
  void ChoosePlace(const Resident& character, Container& home);
  void Enter(const Resident& character, Surroundings& surroundings);
  // For one that has no session, on each tick.
  void Retire(const Resident& character, Tick tick);

 private:
  v1::Place PlaceOf(const Resident& character) const;

  const Parts parts_;
  // With those that have left since List last looked.
  absl::btree_set<EntityId> ids_;
  std::vector<EntityId> being_saved_;
  bool needs_saving_ = false;
};

}  // namespace tessera::worker
