// A game of walkers who wander in a square, for the replication benchmarks.
#pragma once

#include "tests/unit/replication/rig.h"

namespace tessera::replication {

inline constexpr int kTickHz = 60;

struct Walker {
  float velocity_x = 0;
  float velocity_z = 0;
  Tick turned{};
};

struct Crowd {
  int count = 0;
  // Of the square that they keep to, from the origin on.
  double side = 0;
  // In metres a second.
  double slowest = 0;
  double fastest = 0;
  // That one turns in a given tick, by 10 to 45 degrees.
  double chance = 0;
};

Game GameOf(const Crowd& crowd);

// Caravans' world file, without its game's settings.
v1::WorldSpec MapSpec();

// Of a rig with one worker. Each aborts if anything is refused.
void DeliverTick(Rig& rig);
void Decode(Rig::Client& client);

}  // namespace tessera::replication
