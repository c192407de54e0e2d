// Who owns each container, kept so that counting or copying it needs no look-up in the ledger.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/ids.h"

namespace tessera::orchestrator {

// It leaves out the homes of characters, which are no places.
class Tenancy {
 public:
  // kNoWorker for a container that has no owner.
  void Set(ContainerKey container, WorkerId owner, bool is_loading);

  WorkerId OwnerOf(ContainerKey container) const;
  std::uint32_t CountOf(WorkerId worker) const;
  // Their owners have yet to confirm that they are simulating them.
  const absl::flat_hash_set<ContainerKey>& loading() const { return loading_; }

 private:
  std::vector<WorkerId> authored_;
  absl::flat_hash_map<ContainerKey, WorkerId> others_;
  absl::flat_hash_map<WorkerId, std::uint32_t> counts_;
  absl::flat_hash_set<ContainerKey> loading_;
};

}  // namespace tessera::orchestrator
