// The chunks of the latest frames, from which clients that are behind catch up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "common/time.h"
#include "gateway/interest/chunk_writer.h"

namespace tessera::gateway {

// Frames are numbered from 1. A region's version is the last frame in which it changed, or 0.
using Version = std::uint64_t;

// How long a client may be behind and still be told all that it missed.
inline constexpr Duration kJournalMemory = std::chrono::seconds(10);

// A frame's chunks lie side by side on one page, and each links to its region's chunk before.
class Journal {
 public:
  // So many bytes may be read from the start of any chunk of a page that is finished.
  static constexpr std::size_t kReadableBytes = 32;

  // Where a chunk is. All zero stands for a region before its first.
  struct Bookmark {
    Version version = 0;
    Tick tick{};
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  // The chunks that lead from one version of a region to a later one.
  struct Replay {
    // Of the earlier version.
    Tick tick{};
    std::size_t count = 0;
    // Each after the ticks since the one before, as a varint.
    std::string chunks;
  };

  Version frame() const { return frame_; }
  Tick tick() const { return tick_; }

  void BeginPage(Tick tick, Instant now);
  Bookmark Append(const Bookmark& previous, ChunkWriter& chunk);
  void FinishPage();

  // Of the latest page.
  const char* page() const { return page_; }
  // Nothing if a chunk has been forgotten, or if there are several of over `most_bytes` together.
  std::optional<Replay> ReplayOf(Bookmark latest, Version from, std::size_t most_bytes) const;

 private:
  struct Page {
    Instant time;
    // Each chunk follows the Bookmark of the one before.
    std::string bytes;
  };

  // Null if it has been forgotten.
  const char* Find(const Bookmark& bookmark) const;

  Version frame_ = 0;
  Tick tick_{};
  const char* page_ = nullptr;
  std::deque<Page> pages_;
  // Of the finished pages.
  std::size_t capacity_ = 0;
};

}  // namespace tessera::gateway
