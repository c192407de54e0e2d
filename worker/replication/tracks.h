// What gateways have been told of each entity in a watched column, and the news that tells them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "common/entity_block.h"
#include "common/feed.h"
#include "worker/replication/reckoner.h"
#include "worker/replication/watched_columns.h"

namespace tessera::worker {

// An entity as it is to be shown at the end of one tick.
struct Appearance {
  Spot spot;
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
  bool is_shown() const { return spot.column != nullptr; }

  EntityId id{};
  // For the EntityReader: the round in which it was last read, and as which of that round's.
  std::uint64_t read_in = 0;
  std::uint32_t order = 0;

  std::uint32_t kind = 0;
  Spot spot;
  ContainerKey container{};
  Hops hops = 0;
  EntityId carrier{};
  std::string record;
  Reckoner reckoner;
};

class Tracks {
 public:
  using BytesByContainer = absl::flat_hash_map<ContainerKey, std::uint64_t>;

  Tracks(WatchedColumns& columns, double tick_hz) : columns_(columns), tick_hz_(tick_hz) {}

  // A track lasts until it is hidden and then swept.
  Track* Find(EntityId id);
  Track& Add(EntityId id);
  void SweepHidden();

  // Each writes whatever news it takes.
  void Show(Track& track, const Appearance& appearance);
  void Hide(Track& track, feed::LeaveCause cause);
  void ShowEvent(WatchedColumn& column, ContainerKey container, const feed::Event& event,
                 std::string_view record);
  void ShowAbsence(WatchedColumn& column, ContainerKey container, const feed::Absence& absence);
  // For a column that nobody follows any more.
  void HideSilently(WatchedColumn& column);

  // What brings a new follower up to date, and what takes it all back from one that goes.
  News SnapshotOf(const WatchedColumn& column);
  News FarewellOf(const WatchedColumn& column);

  // What has been written since the last call, counted once for each follower.
  BytesByContainer TakeBytes() { return std::exchange(bytes_, {}); }

 private:
  void Enter(Track& track, const Appearance& appearance);
  void Update(Track& track, const Appearance& appearance);
  void WriteCourse(const Track& track);
  template <typename Entry>
  void Write(WatchedColumn& column, ContainerKey container, const Entry& entry,
             std::string_view tail = {});

  WatchedColumns& columns_;
  const double tick_hz_;
  absl::node_hash_map<EntityId, Track> tracks_;
  std::vector<EntityId> hidden_;
  BytesByContainer bytes_;
};

}  // namespace tessera::worker
