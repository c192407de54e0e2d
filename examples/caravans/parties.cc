#include "examples/caravans/parties.h"

#include <algorithm>

#include "examples/caravans/roads.h"

namespace caravans {
namespace {

constexpr int kPopulationPerParty = 100;
// From one member to the next, who walks behind it.
constexpr double kSecondsApart = 0.2;

}  // namespace

int SeedParties(const Atlas& atlas, tessera::Kind<Traveller> kind, int population,
                tessera::Seeder& seeder) {
  const int parties = std::min(kMostParties, population / kPopulationPerParty);
  tessera::Random random(2);
  for (int party = 1; party <= parties; ++party) {
    auto [position, member] = DrawWayfarer(atlas, random);
    member.party = static_cast<std::uint8_t>(party);
    for (int made = 0; made < kPartySize; ++made) {
      if (const auto id = seeder.Spawn(kind, position, member)) {
        seeder.SetGroup(*id, tessera::GroupId{member.party});
      }
      position -= tessera::Vec3{member.velocity_x, 0, member.velocity_z} * kSecondsApart;
    }
  }
  return parties * kPartySize;
}

}  // namespace caravans
