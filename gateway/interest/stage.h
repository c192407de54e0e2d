// The world as this gateway shows it: regions, and where in them each entity is seated.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "common/time.h"
#include "gateway/interest/counters.h"
#include "gateway/interest/region.h"

namespace tessera::gateway {

// What clients have been told of one entity.
struct Seat {
  // Null while it is not shown.
  Region* region = nullptr;
  Slot slot = 0;
  Replica shown;
  Version since = 0;
};

// An entity was in a region from one frame until just before another.
struct Stay {
  RegionKey region;
  Version from = 0;
  Version until = 0;
};

class Stage {
 public:
  Stage(const RegionGrid& grid, const v1::Schema& schema, double tick_hz,
        InterestCounters& counters)
      : grid_(grid), schema_(schema), tick_hz_(tick_hz), counters_(counters) {}

  const RegionGrid& grid() const { return grid_; }
  Version frame() const { return frame_; }
  Tick tick() const { return tick_; }

  // Changes come between these two. Views are built after them.
  void BeginChanges(Tick tick, Instant now);
  void CommitChanges();

  // A seat stays where it is while it is shown.
  void Show(Seat& seat, const RegionKey& key, const Replica& replica);
  // The same, for one that is shown and has changed nothing else.
  void Move(Seat& seat, const internal::Motion& motion);
  void Hide(Seat& seat) { Vacate(seat, /*to_another_region=*/false); }
  void ShowEvent(const RegionKey& key, std::uint32_t type, const internal::Steps& position,
                 std::string_view record);

  // Those that have ended lately.
  std::span<const Stay> PastStaysOf(EntityId id) const;

  // Null if the gateway watches as many as it may. The region lasts until the matching Unwatch.
  Region* Watch(const RegionKey& key);
  void Unwatch(Region& region);
  std::vector<RegionKey> Watched() const;
  // Whether each is watched, of those for which that has changed since the last call.
  absl::btree_map<RegionKey, bool> TakeWatchChanges() { return std::exchange(watch_changes_, {}); }

 private:
  Region& RegionAt(const RegionKey& key);
  ChunkWriter& ChangesOf(Region& region);
  void Update(Seat& seat, const Replica& replica);
  void Vacate(Seat& seat, bool to_another_region);
  void RemoveIfUnused(const Region& region);

  const RegionGrid grid_;
  const v1::Schema& schema_;
  const double tick_hz_;
  InterestCounters& counters_;

  Version frame_ = 0;
  Tick tick_{};
  Instant now_{};
  absl::node_hash_map<RegionKey, Region> regions_;
  std::vector<Region*> changed_;
  absl::btree_map<RegionKey, bool> watch_changes_;

  // Oldest first, as is the queue that ends them.
  absl::flat_hash_map<EntityId, std::vector<Stay>> past_stays_;
  std::deque<std::pair<Instant, EntityId>> stay_endings_;
};

}  // namespace tessera::gateway
