// Each worker's copy of each entity, as its feeds have it, and the choice of the one to show.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "common/feed.h"
#include "gateway/interest/stage.h"

namespace tessera::gateway {

// How long a copy is kept once its worker has handed the entity over, or has been lost.
inline constexpr Duration kLinger = std::chrono::seconds(3);

// Feeds of different workers come in any order. Since no copy is thrown away for another's sake
// while its worker still shows it, every order ends in the same choice.
class Mirror {
 public:
  Mirror(Stage& stage, const v1::Schema& schema, double tick_hz, InterestCounters& counters);

  // False if it is malformed or does not fit the schema, in which case a part has been applied.
  bool Apply(WorkerId worker, Tick tick, std::string_view blocks);
  void OnWorkerLost(WorkerId worker);

  // Makes a frame of all that has changed.
  void UpdateStage(Instant now);

  // Null if it is not shown.
  const Seat* SeatOf(EntityId id) const;

 private:
  enum class Standing : std::uint8_t {
    kLive,
    // These two are shown until a better copy comes, or they expire.
    kHandedOver,
    kLost,
    // These two hide any older copy until they expire.
    kDespawned,
    kOutOfSight,
  };

  struct Copy {
    Standing standing = Standing::kLive;
    Replica replica;
    RegionKey region;
    std::uint64_t hops = 0;
    // Unless it is live. Set when the next frame is made.
    std::optional<Instant> expiry;

    bool is_visible() const { return standing < Standing::kDespawned; }
  };

  enum class Change : std::uint8_t { kNone, kOnlyMotion, kAny };

  struct Entity {
    Change change = Change::kNone;
    absl::InlinedVector<Copy, 1> copies;
    Seat seat;
  };

  struct Event {
    RegionKey region;
    std::uint32_t type;
    internal::Steps position;
    std::string record;
  };

  // Where the entries that are being read come from.
  struct Source {
    WorkerId worker;
    Tick tick;
    RegionKey region;
  };

  // Each takes its entry from `input`.
  bool ApplyEntry(const Source& source, std::string_view& input);
  bool ApplyEnter(const Source& source, std::string_view& input);
  bool ApplyCourse(const Source& source, std::string_view& input);
  bool ApplyAttitude(const Source& source, std::string_view& input);
  bool ApplyFields(const Source& source, std::string_view& input);
  bool ApplyLeave(const Source& source, std::string_view& input);
  bool ApplyEvent(const Source& source, std::string_view& input);

  // A worker's live copy, or null. The entity counts as changed.
  Copy* Edit(WorkerId worker, EntityId id, Change change);
  void NoteChange(Entity& entity, Change change);
  void KeepVelocity(const Entity& entity, Tick tick, Copy& arrival) const;
  void Expire(Instant now);
  void Settle(Entity& entity, Instant now);

  Stage& stage_;
  const double tick_hz_;
  InterestCounters& counters_;
  // Of each kind's record, and each event's.
  std::vector<std::size_t> kind_sizes_;
  std::vector<std::size_t> event_sizes_;

  // The newest of any feed.
  Tick tick_{};
  absl::node_hash_map<EntityId, Entity> entities_;
  std::vector<Entity*> changed_;
  std::vector<Event> events_;
  std::deque<std::pair<Instant, EntityId>> expiries_;
};

}  // namespace tessera::gateway
