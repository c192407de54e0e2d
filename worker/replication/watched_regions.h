// The regions that any gateway subscribes to, and the entries that one tick writes for them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "common/geometry/oriented_box.h"
#include "common/region.h"

namespace tessera::worker {

struct WatchedRegion {
  RegionKey key;
  std::size_t subscribers = 0;
  // Those of them that have had its snapshot, and are sent its changes.
  std::size_t followers = 0;
  absl::btree_set<EntityId> members;
  // Of this tick.
  std::string entries;
  std::size_t entry_count = 0;
};

class WatchedRegions {
 public:
  explicit WatchedRegions(const RegionGrid& grid) : grid_(grid) {}

  const RegionGrid& grid() const { return grid_; }
  std::size_t size() const { return regions_.size(); }

  WatchedRegion* Find(const RegionKey& key);
  WatchedRegion* FindAt(ScopeKey scope, const Vec3& position);
  WatchedRegion& Add(const RegionKey& key);
  void Remove(RegionKey key);

  // False only if no region is within a region's size of the container's box.
  bool IsNear(ContainerKey container, const Box& box);

  // Where to append one more entry.
  std::string& NextEntryOf(WatchedRegion& region);
  // Those with entries.
  const std::vector<WatchedRegion*>& changed() const { return changed_; }
  void ClearEntries();

 private:
  struct Nearness {
    Box box;
    bool is_near = false;
  };

  bool TouchesADistrict(ScopeKey scope, const Bounds& bounds) const;

  const RegionGrid grid_;
  absl::node_hash_map<RegionKey, WatchedRegion> regions_;
  std::vector<WatchedRegion*> changed_;
  // How many regions there are in each cube of regions. These seldom come and go.
  absl::btree_map<RegionKey, std::size_t> districts_;
  // Good until one does.
  absl::flat_hash_map<ContainerKey, Nearness> nearness_;
};

}  // namespace tessera::worker
