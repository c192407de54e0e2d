// Where entities have lately been, since a client that is behind still sees them there.
#pragma once

#include <deque>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "common/region.h"
#include "gateway/interest/journal.h"

namespace tessera::gateway {

// An entity was in a region from one frame until just before another.
struct Stay {
  RegionKey region;
  Version from = 0;
  Version until = 0;
};

class PastStays {
 public:
  void Add(EntityId id, const Stay& stay, Instant now);
  // Forgets those that ended before the journal's memory, and any beyond a limit.
  void Forget(Instant now);
  std::span<const Stay> Of(EntityId id) const;

 private:
  // Oldest first, as is the queue that forgets them.
  absl::flat_hash_map<EntityId, absl::InlinedVector<Stay, 1>> stays_;
  std::deque<std::pair<Instant, EntityId>> endings_;
};

}  // namespace tessera::gateway
