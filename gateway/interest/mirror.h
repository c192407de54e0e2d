// Each worker's copy of each entity, as its feeds have it, and the choice of the one to show.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "common/feed.h"
#include "gateway/interest/stage.h"

namespace tessera::gateway {

// How long a copy is kept once its worker has handed the entity over, or has been lost.
inline constexpr Duration kLinger = std::chrono::seconds(3);

// Feeds of different workers come in any order. Since no copy is thrown away for another's sake
// while its worker still shows it, every order ends in the same choice.
class Mirror {
 public:
  // The feed that a change comes in.
  struct Source {
    WorkerId worker;
    Tick tick;
  };

  struct Event {
    RegionKey region;
    std::uint32_t type;
    internal::Steps position;
    std::string record;
  };

  Mirror(Stage& stage, double tick_hz, InterestCounters& counters)
      : stage_(stage), tick_hz_(tick_hz), counters_(counters) {}

  // A feed's tick, and then its changes, which have been checked.
  void NoteTick(Tick tick) { tick_ = std::max(tick_, tick); }
  void SetCourses(const Source& source, std::span<const feed::CourseChange> changes);
  void Enter(const Source& source, const feed::Enter& entry, Replica replica);
  // Null unless the worker shows it.
  Replica* Edit(const Source& source, EntityId id);
  void Leave(const Source& source, const feed::Leave& entry);
  void NoteAbsence(const Source& source, const feed::Absence& entry);
  void AddEvent(Event event);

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
    // At most one for each worker. Once settled, the one that is shown comes first.
    absl::InlinedVector<Copy, 1> copies;
    Seat seat;

    Copy* CopyOf(WorkerId worker);
  };

  Entity* Find(EntityId id) const;
  // Null if there are as many as there may be.
  Entity* FindOrAdd(EntityId id);
  // A worker's live copy, or null. The entity counts as changed.
  Copy* EditCopy(Entity* entity, WorkerId worker, Change change);
  void Put(Entity& entity, Copy copy);
  void NoteChange(Entity& entity, Change change);
  void KeepVelocity(const Entity& entity, Tick tick, Copy& arrival) const;
  void Expire(Instant now);
  void Settle(Entity& entity, Instant now);

  Stage& stage_;
  const double tick_hz_;
  InterestCounters& counters_;

  // The newest of any feed.
  Tick tick_{};
  // Of the latest frame, and of the first that had the same tick.
  Instant frame_time_{};
  Instant tick_time_{};

  absl::flat_hash_map<EntityId, std::unique_ptr<Entity>> entities_;
  std::vector<Entity*> changed_;
  std::vector<Event> events_;
  std::deque<std::pair<Instant, EntityId>> expiries_;
};

}  // namespace tessera::gateway
