// Sessions, commands and events: players log in, walk about and talk.
#pragma once

#include <array>

#include "examples/caravans/adventurer.h"
#include "examples/caravans/chronicle.h"
#include "examples/caravans/dealings.h"
#include "tessera/game.h"

namespace caravans {

inline constexpr double kAdventurerMetresPerSecond = 12;

// A direction, of a length up to 1. It holds until the next.
struct Walk {
  float x = 0;
  float z = 0;
};

struct Say {
  std::array<char, 120> text{};
};

struct Said {
  tessera::EntityId speaker{};
  Name name{};
  decltype(Say::text) text{};
};

struct Sleep {};

// By coach, which takes no time.
struct Travel {
  TownIndex town = 0;
};

class Players {
 public:
  // It must stay where it is for as long as the game runs.
  Players(tessera::Game& game, const Atlas& atlas, const Trade& trade);
  Players(const Players&) = delete;
  Players& operator=(const Players&) = delete;

  void Tick(tessera::Container& ground) const;

 private:
  void HandleSessions(tessera::Game& game) const;
  void Create(tessera::Container& home, const tessera::Login<Adventurer>& login) const;
  void Obey(tessera::Container& ground) const;
  void Move(tessera::Container& ground, tessera::Entity<Adventurer> adventurer) const;

  const Atlas& atlas_;
  tessera::Kind<Adventurer> adventurers_;
  Chronicle chronicle_;
  Dealings dealings_;
  tessera::CommandType<Walk> walk_;
  tessera::CommandType<Say> say_;
  tessera::CommandType<Sleep> sleep_;
  tessera::CommandType<Travel> travel_;
  tessera::Event<Said> said_;
};

}  // namespace caravans
