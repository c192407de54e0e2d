// A worker's part in the store's inquests: it watches for the entities that nobody can find.
#pragma once

#include "absl/container/btree_set.h"
#include "tessera/v1/saves.pb.h"
#include "worker/core/holdings.h"

namespace tessera::worker {

class Residents;

// An entity that is on this worker at any moment between two snapshots is seen as it leaves, or is
// still here at the second, or else that snapshot saves its deletion.
class Lookout {
 public:
  Lookout(const Residents& residents, const Holdings& holdings)
      : residents_(residents), holdings_(holdings) {}

  // From each save's response.
  void OnInquest(const v1::Inquest& inquest);
  bool is_watching() const { return !unseen_.empty(); }
  // For entities that leave, and before each snapshot for those that are on their way.
  void See(const v1::Batch& batch);
  // Just before a snapshot.
  v1::Testimony Testify();

 private:
  const Residents& residents_;
  const Holdings& holdings_;
  absl::btree_set<EntityId> unseen_;
  v1::Testimony testimony_;
};

}  // namespace tessera::worker
