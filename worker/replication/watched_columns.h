// The columns that any gateway subscribes to, and the news that one tick has for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "common/geometry/oriented_box.h"
#include "common/region.h"

namespace tessera::worker {

// A part of a v1::Feed.
struct News {
  std::string courses;
  std::string entries;
  // Of both.
  std::size_t count = 0;

  std::size_t bytes() const { return courses.size() + entries.size(); }
};

struct WatchedColumn {
  ColumnKey key;
  std::size_t subscribers = 0;
  // Those of them that have had its snapshot, and are sent its news.
  std::size_t followers = 0;
  News news;
  absl::btree_set<EntityId> members;
};

// Where an entity or an event is shown.
struct Spot {
  // Null if nobody watches it.
  WatchedColumn* column = nullptr;
  RegionKey region;
};

class WatchedColumns {
 public:
  explicit WatchedColumns(const RegionGrid& grid) : grid_(grid) {}

  const RegionGrid& grid() const { return grid_; }
  std::size_t size() const { return columns_.size(); }

  WatchedColumn* Find(const ColumnKey& key);
  Spot SpotAt(ScopeKey scope, const Vec3& position);
  // Those in which an entity at the position may be shown, by hysteresis.
  std::vector<WatchedColumn*> Around(ScopeKey scope, const Vec3& position);
  WatchedColumn& Add(const ColumnKey& key);
  void Remove(const ColumnKey& key);

  // False only if no column is within a region's size of the container's box.
  bool IsNear(ContainerKey container, const Box& box);

  // Where to append one more piece of news.
  News& NextNewsOf(WatchedColumn& column);
  // Those with news.
  const std::vector<WatchedColumn*>& changed() const { return changed_; }
  void ClearNews();

 private:
  struct Nearness {
    Box box;
    bool is_near = false;
  };

  bool TouchesADistrict(ScopeKey scope, const Bounds& bounds) const;

  const RegionGrid grid_;
  absl::node_hash_map<ColumnKey, WatchedColumn> columns_;
  std::vector<WatchedColumn*> changed_;
  // How many columns there are in each square of columns. These seldom come and go.
  absl::btree_map<ColumnKey, std::size_t> districts_;
  // Good until one does.
  absl::flat_hash_map<ContainerKey, Nearness> nearness_;
};

}  // namespace tessera::worker
