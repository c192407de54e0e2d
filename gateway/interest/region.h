// One region as clients know it: its entities in their slots, and its changes, encoded.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <vector>

#include "common/region.h"
#include "gateway/interest/journal.h"

namespace tessera::gateway {

class alignas(64) Region {
 public:
  Region(const RegionKey& key, const Vec3& center, Version born)
      : key_(key), center_(center), born_(born) {}

  const RegionKey& key() const { return key_; }
  const Vec3& center() const { return center_; }
  // The frame in which it was made, which is that of its first change.
  Version born() const { return born_; }
  std::size_t population() const { return slots_.size() - free_slots_.size(); }

  // Nothing if it is full. `replica` stays where it is until the slot is freed.
  std::optional<Slot> Seat(const Replica& replica);
  void Free(Slot slot);

  // Of the frame that is being made.
  ChunkWriter& changes() { return changes_; }
  // Begins to fetch what a change and its commit will touch.
  [[gnu::always_inline]] void Prefetch() const {
    __builtin_prefetch(&latest_);
    __builtin_prefetch(&changes_);
  }
  // False if this frame has no room for another.
  bool AdmitEvent(std::size_t record_size);
  // Makes those changes the latest chunk.
  void Commit(Journal& journal);

  Version version() const { return latest_.version; }
  // The latest chunk leads here from the previous version.
  Version previous_version() const { return previous_version_; }
  const Journal::Bookmark& latest() const { return latest_; }
  // Nothing if that is so long ago that a snapshot is better.
  std::optional<Journal::Replay> ReplayFrom(Version version, const Journal& journal) const;

  // Both are what follows the handle in a snapshot item. The first is made once for each version.
  std::shared_ptr<const std::string> Snapshot();
  void AppendEmptySnapshot(Tick tick, std::string& output) const;

  std::size_t watchers() const { return watchers_; }
  void AddWatcher() { ++watchers_; }
  void RemoveWatcher() { --watchers_; }

 private:
  void AppendSnapshot(Tick tick, ChunkWriter& entities, std::string& output) const;

  // All that most views read, in one cache line.
  Journal::Bookmark latest_;
  Version previous_version_ = 0;
  const RegionKey key_;
  std::size_t event_bytes_ = 0;

  ChunkWriter changes_;
  std::shared_ptr<const std::string> snapshot_;

  const Vec3 center_;
  const Version born_;
  std::size_t watchers_ = 0;
  std::vector<const Replica*> slots_;
  // Low slots have short codes.
  std::priority_queue<Slot, std::vector<Slot>, std::greater<>> free_slots_;
  // About what a snapshot takes.
  std::size_t seated_bytes_ = 0;
};

}  // namespace tessera::gateway
