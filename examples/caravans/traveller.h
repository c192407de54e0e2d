// The game's main kind of entity.
#pragma once

#include <cstdint>

#include "examples/caravans/atlas.h"
#include "tessera/game.h"

namespace caravans {

inline constexpr std::uint32_t kStartingGold = 100;
inline constexpr std::uint8_t kNoParty = 0;

// Every byte is read in each tick and written in each save, 250,000 times over. So it holds nothing
// that its container can tell it, such as whether it is on a ferry or in a cellar.
struct Traveller {
  // In metres a second.
  float velocity_x = 0;
  float velocity_z = 0;
  float speed = 0;
  // How long it can go on as it is before it has to think again.
  float seconds_on_course = 0;
  std::uint32_t journeys_made = 0;
  std::uint32_t gold = kStartingGold;
  TownIndex destination = 0;
  std::uint8_t party = kNoParty;
  bool at_festival = false;
};

tessera::Kind<Traveller> AddTravellers(tessera::Game& game, const tessera::Setting<bool>& findable);

// Turns it, at its own speed. `direction` can have any length but zero.
inline void Face(const tessera::Vec3& direction, Traveller& traveller) {
  const tessera::Vec3 velocity = direction * (traveller.speed / Length(direction));
  traveller.velocity_x = static_cast<float>(velocity.x);
  traveller.velocity_z = static_cast<float>(velocity.z);
}

// Whether a ferry, a cellar or the festival may take it off the road.
inline bool IsFree(const Traveller& traveller) {
  return traveller.party == kNoParty && !traveller.at_festival;
}

// About the y axis: 0 is +z, and 90 is +x.
double YawDegrees(const tessera::Vec3& direction);

}  // namespace caravans
