// The ready role-playing record: where each adventurer has been, what they did, and when.
//
// Loading a record parses it, so that waits until something has happened, or some seconds have.
#pragma once

#include <cstdint>
#include <string_view>

#include "examples/caravans/adventurer.h"
#include "tessera/game.h"

namespace caravans {

struct Arrived {
  TownName town{};
};

class Chronicle {
 public:
  using Subject = tessera::Entity<Adventurer>;

  Chronicle(tessera::Game& game, const Atlas& atlas);

  // When a session opens. The first begins the record.
  void Resume(tessera::Container& container, Subject adventurer, std::string_view name) const;
  // Adds the time that has been played.
  static void CatchUp(tessera::Container& container, Subject adventurer);
  // Notices towns that are entered and left.
  void LookAround(tessera::Container& ground, Subject adventurer, tessera::Session session) const;
  static void Sleep(tessera::Container& ground, Subject adventurer);
  // These are good in a home too.
  static void NotePaid(tessera::Container& container, Subject adventurer, std::uint32_t gold);
  static void NoteGift(tessera::Container& container, Subject adventurer, std::uint32_t gold);

 private:
  const Atlas& atlas_;
  tessera::Event<Arrived> arrived_;
};

}  // namespace caravans
