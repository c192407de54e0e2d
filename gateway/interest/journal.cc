#include "gateway/interest/journal.h"

#include <algorithm>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "common/feed.h"

namespace tessera::gateway {
namespace {

constexpr std::size_t kMaxJournalBytes = std::size_t{64} << 20;

}  // namespace

void Journal::BeginPage(Tick tick, Instant now) {
  ++frame_;
  tick_ = tick;
  const std::size_t likely_size = pages_.empty() ? 0 : pages_.back().bytes.size();
  while (!pages_.empty() &&
         (capacity_ > kMaxJournalBytes || now - pages_.front().time > kJournalMemory)) {
    capacity_ -= pages_.front().bytes.capacity();
    pages_.pop_front();
  }
  pages_.emplace_back(Page{now}).bytes.reserve(likely_size + likely_size / 4);
}

Journal::Bookmark Journal::Append(const Bookmark& previous, ChunkWriter& chunk) {
  std::string& bytes = pages_.back().bytes;
  feed::AppendPlain(previous, bytes);
  const std::size_t start = bytes.size();
  chunk.MoveTo(bytes);
  return {frame_, tick_, static_cast<std::uint32_t>(start),
          static_cast<std::uint32_t>(bytes.size() - start)};
}

void Journal::FinishPage() {
  std::string& bytes = pages_.back().bytes;
  if (!bytes.empty()) bytes.append(kReadableBytes, '\0');
  capacity_ += bytes.capacity();
  page_ = bytes.data();
}

const char* Journal::Find(const Bookmark& bookmark) const {
  const Version age = frame_ - bookmark.version;
  if (age >= pages_.size()) return nullptr;
  return pages_[pages_.size() - 1 - age].bytes.data() + bookmark.offset;
}

std::optional<Journal::Replay> Journal::ReplayOf(Bookmark latest, Version from,
                                                 std::size_t most_bytes) const {
  struct Step {
    std::uint64_t ticks;
    std::string_view chunk;
  };
  absl::InlinedVector<Step, 16> steps;
  std::size_t bytes = 0;
  while (latest.version > from) {
    const char* chunk = Find(latest);
    bytes += 1 + latest.size;
    if (chunk == nullptr || (!steps.empty() && bytes > most_bytes)) return std::nullopt;
    Bookmark previous;
    std::memcpy(&previous, chunk - sizeof(previous), sizeof(previous));
    steps.push_back({Raw(latest.tick) - Raw(previous.tick), {chunk, latest.size}});
    latest = previous;
  }
  if (latest.version != from) return std::nullopt;
  Replay replay{.tick = latest.tick, .count = steps.size()};
  replay.chunks.reserve(bytes);
  client::ByteWriter writer(replay.chunks);
  std::ranges::reverse(steps);
  for (const Step& step : steps) {
    writer.Varint(step.ticks);
    writer.Bytes(step.chunk);
  }
  return replay;
}

}  // namespace tessera::gateway
