// What gateways have been told of each entity in a watched region, and the entries that tell them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "common/entity_block.h"
#include "common/feed.h"
#include "worker/replication/reckoner.h"
#include "worker/replication/watched_regions.h"

namespace tessera::worker {

// An entity as it is to be shown at the end of one tick.
struct Appearance {
  WatchedRegion* region = nullptr;
  ContainerKey container{};
  Hops hops = 0;
  std::uint32_t kind = 0;
  EntityId carrier{};
  Fix fix;
  // False between the turns of a kind with a tick interval.
  bool has_ticked = true;
  std::string_view record;
};

struct Track {
  EntityId id{};
  // Null while it is not shown.
  WatchedRegion* region = nullptr;
  ContainerKey container{};
  Hops hops = 0;
  std::uint32_t kind = 0;
  EntityId carrier{};
  Reckoner reckoner;
  std::string record;
  // For the Survey: the round in which it was last seen.
  std::uint64_t seen_in = 0;
};

class Tracks {
 public:
  Tracks(WatchedRegions& regions, double tick_hz) : regions_(regions), tick_hz_(tick_hz) {}

  bool empty() const { return tracks_.empty(); }
  // A track lasts until it is hidden and then swept.
  Track* Find(EntityId id);
  Track& Add(EntityId id);
  void SweepHidden();

  // Each writes whatever entries it takes.
  void Show(Track& track, const Appearance& appearance);
  void Hide(Track& track, feed::LeaveCause cause);
  void ShowEvent(WatchedRegion& region, ContainerKey container, const feed::Event& event,
                 std::string_view record);
  // For a region that nobody follows any more.
  void HideSilently(WatchedRegion& region);

  // The entries that bring a new follower up to date.
  std::string SnapshotOf(const WatchedRegion& region);

  // Bytes written for each container, once for each follower, until somebody takes them.
  absl::btree_map<ContainerKey, std::uint64_t> bytes_out;

 private:
  void Enter(Track& track, const Appearance& appearance);
  void Update(Track& track, const Appearance& appearance);
  template <typename Entry>
  void Write(WatchedRegion& region, ContainerKey container, const Entry& entry,
             std::string_view tail = {});

  WatchedRegions& regions_;
  const double tick_hz_;
  absl::node_hash_map<EntityId, Track> tracks_;
  std::vector<EntityId> hidden_;
};

}  // namespace tessera::worker
