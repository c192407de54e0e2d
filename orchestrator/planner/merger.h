// Decides when parts have cooled enough to be merged.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "orchestrator/planner/splitter.h"

namespace tessera::planner {

// A merge needs far less load than a split did, and for far longer, so the two never alternate.
class Merger {
 public:
  // Call it about once a second. Returns the parts whose cuts are to be undone: see WithoutPart.
  // Unless `when_cool`, only those of containers that may not have parts at all.
  std::vector<ContainerKey> Review(const Situation& situation, bool when_cool);

  // Call it as a split is decided.
  void NoteSplit(const Situation& situation, ContainerKey container);

 private:
  void ReviewWhole(const Situation& situation, const v1::Cuts& cuts,
                   absl::flat_hash_map<ContainerKey, Instant>& cool_since,
                   std::vector<ContainerKey>& merges) const;
  Duration PatienceWith(const Situation& situation, ContainerKey whole) const;

  // By the part that each cut made.
  absl::flat_hash_map<ContainerKey, Instant> cool_since_;
  // By whole: how many awake entities it had when it was last cut.
  absl::flat_hash_map<ContainerKey, std::uint64_t> crowds_;
};

}  // namespace tessera::planner
