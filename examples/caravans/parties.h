// Cohesion groups: a few parties travel together, and cross each seam in one step.
//
// Members have the same speed, make the same choices, and give way to nobody.
#pragma once

#include "examples/caravans/atlas.h"
#include "examples/caravans/traveller.h"
#include "tessera/game.h"

namespace caravans {

// Few, because each group ties the containers that it is in to one worker.
inline constexpr int kMostParties = 4;
inline constexpr int kPartySize = 4;

// Spawns the parties of a world of `population` travellers. Returns how many members they have.
int SeedParties(const Atlas& atlas, tessera::Kind<Traveller> kind, int population,
                tessera::Seeder& seeder);

// The same for every member at the end of the same journey, whenever it gets there.
inline tessera::Random PartysChoice(const Traveller& member) {
  return tessera::Random(member.party).Fork(member.journeys_made);
}

}  // namespace caravans
