// The world as this gateway shows it: regions, and where in them each entity is seated.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/node_hash_map.h"
#include "common/time.h"
#include "gateway/interest/counters.h"
#include "gateway/interest/region.h"
#include "gateway/interest/stays.h"

namespace tessera::gateway {

// What clients have been told of one entity.
struct Seat {
  // Null while it is not shown.
  Region* region = nullptr;
  Slot slot = 0;
  Replica shown;
  Version since = 0;
};

// It lasts while it is watched or has entities, and so do its regions.
struct Column {
  ColumnKey key;
  // Only those in which something has been shown.
  std::vector<std::unique_ptr<Region>> regions;
  // The frame in which the latest of them was made.
  Version last_birth = 0;
  std::size_t watchers = 0;
  // The request that subscribes to it.
  std::uint64_t request = 0;
};

class Stage {
 public:
  // Whether each is watched.
  using WatchChanges = absl::btree_map<ColumnKey, bool>;

  Stage(const v1::Schema& schema, double tick_hz, InterestCounters& counters)
      : grid_(schema.region_size()), schema_(schema), tick_hz_(tick_hz), counters_(counters) {}

  const RegionGrid& grid() const { return grid_; }
  const Journal& journal() const { return journal_; }
  const PastStays& past_stays() const { return past_stays_; }
  // The latest frame in which a region was made.
  Version last_birth() const { return last_birth_; }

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

  // Null if the gateway watches as many as it may.
  Column* Watch(const ColumnKey& key);
  void Unwatch(Column& column);
  // For a region of a column that the caller watches.
  void Watch(Region& region);
  void Unwatch(Region& region);

  std::vector<ColumnKey> Watched() const;
  // Those since the last call. Unless there are none, they are the next request.
  WatchChanges TakeWatchChanges();
  std::uint64_t last_request() const { return last_request_; }

 private:
  Column& ColumnAt(const ColumnKey& key);
  Region& RegionIn(Column& column, const RegionKey& key);
  ChunkWriter& ChangesOf(Region& region);
  void Update(Seat& seat, const Replica& replica);
  void Vacate(Seat& seat, bool to_another_region);
  void RemoveIfUnused(ColumnKey key);

  const RegionGrid grid_;
  const v1::Schema& schema_;
  const double tick_hz_;
  InterestCounters& counters_;

  Instant now_{};
  Journal journal_;
  PastStays past_stays_;
  absl::node_hash_map<ColumnKey, Column> columns_;
  Version last_birth_ = 0;
  // In the frame that is being made.
  std::vector<Region*> changed_;
  std::vector<ColumnKey> emptied_;

  WatchChanges watch_changes_;
  std::uint64_t last_request_ = 0;
};

}  // namespace tessera::gateway
