// Copies the entities of one kind out of a cluster's workers, or out of its store.
#pragma once

#include <vector>

#include "tessera/testing.h"
#include "testing/lockstep_cluster.h"

namespace tessera::sim {

// Both are in order of id, and leave out entities that have ended or that the game cannot read.
std::vector<testing::RawEntity> ListLive(LockstepCluster& cluster,
                                         const internal::KindDeclaration& kind);
std::vector<testing::RawEntity> ListSaved(LockstepCluster& cluster,
                                          const internal::KindDeclaration& kind);

}  // namespace tessera::sim
