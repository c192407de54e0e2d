// One region as clients know it: its entities in their slots, and its recent changes, encoded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <string_view>
#include <vector>

#include "common/region.h"
#include "gateway/interest/chunk_writer.h"

namespace tessera::gateway {

// Frames are numbered from 1. A region's version is the last frame in which it changed, or 0.
using Version = std::uint64_t;

class alignas(64) Region {
 public:
  // The chunks that lead from an earlier version to this one.
  struct Replay {
    // Of that version.
    Tick tick{};
    std::size_t count = 0;
    // Each after the ticks since the one before, as a varint.
    std::string_view chunks;
  };

  Region(const RegionKey& key, const Vec3& center) : key_(key), center_(center) {}

  const RegionKey& key() const { return key_; }
  const Vec3& center() const { return center_; }
  bool empty() const { return slots_.size() == free_slots_.size(); }

  // Nothing if it is full. `replica` stays where it is until the slot is freed.
  std::optional<Slot> Seat(const Replica& replica);
  void Free(Slot slot);

  // Of the frame that is being made.
  ChunkWriter& changes() { return changes_; }
  // Makes those changes the latest chunk.
  void Commit(Version frame, Tick tick);

  Version version() const { return version_; }
  // The latest chunk leads here from the previous version.
  Version previous_version() const { return previous_version_; }
  std::string_view latest_chunk() const { return latest_chunk_; }
  // Nothing if that is too long ago: a snapshot is then about as short.
  std::optional<Replay> ReplayFrom(Version version) const;

  // Both are what follows the handle in a snapshot item. The first is made once for each version.
  std::shared_ptr<const std::string> Snapshot();
  void AppendEmptySnapshot(Tick tick, std::string& output) const;

  std::size_t watchers = 0;
  // In the changes.
  std::size_t event_bytes = 0;

 private:
  // Where the log goes on from a version.
  struct Mark {
    Version version;
    Tick tick;
    std::size_t offset;
  };

  std::size_t LongestReplay() const;
  void TrimLog();
  void AppendSnapshot(Tick tick, ChunkWriter& entities, std::string& output) const;

  // All that most views read, in one cache line.
  Version version_ = 0;
  Version previous_version_ = 0;
  std::string_view latest_chunk_;

  ChunkWriter changes_;
  Tick tick_{};
  std::string log_;
  std::vector<Mark> marks_;
  std::shared_ptr<const std::string> snapshot_;

  const RegionKey key_;
  const Vec3 center_;
  std::vector<const Replica*> slots_;
  // Low slots have short codes.
  std::priority_queue<Slot, std::vector<Slot>, std::greater<>> free_slots_;
  // About what a snapshot takes.
  std::size_t seated_bytes_ = 0;
};

}  // namespace tessera::gateway
