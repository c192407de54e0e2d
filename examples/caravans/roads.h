// Walking from town to town, and steering round others with a neighbour query.
#pragma once

#include "examples/caravans/atlas.h"
#include "examples/caravans/traveller.h"
#include "tessera/container.h"

namespace caravans {

struct Wayfarer {
  tessera::Vec3 position;
  Traveller traveller;
};

// Somebody on the road, drawn as if all had always been there.
Wayfarer DrawWayfarer(const Atlas& atlas, tessera::Random& random);

// Heads for the destination; or, having reached it, for the next.
void SetCourse(const Atlas& atlas, const tessera::Container& container,
               tessera::Entity<Traveller> entity);

// Turns away from whoever is near, by 45 degrees at most, so that no crowd can hold anyone up.
void GiveWay(const tessera::Container& container, tessera::Kind<Traveller> kind,
             tessera::Entity<Traveller> entity);

}  // namespace caravans
