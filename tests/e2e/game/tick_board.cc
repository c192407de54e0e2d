#include "tests/e2e/game/tick_board.h"

#include <algorithm>

namespace tessera::e2e {
namespace {

constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

void RaiseTo(std::atomic<std::int64_t>& record, std::int64_t value) {
  std::int64_t seen = record.load(kRelaxed);
  while (value > seen && !record.compare_exchange_weak(seen, value)) {
  }
}

}  // namespace

TickBoard::TickBoard(const std::string& path, std::size_t walkers)
    : file_(path, (walkers + 1) * sizeof(Entry)),
      entries_(static_cast<Entry*>(file_.memory()), walkers + 1) {}

void TickBoard::Note(std::size_t walker, std::int64_t tick, Clock::time_point now) {
  Entry& latest = entries_[walker];
  const std::int64_t time = now.time_since_epoch().count();
  if (const std::int64_t before = latest.time.load(kRelaxed); before != 0) {
    RaiseTo(entries_.back().time, time - before);
    RaiseTo(entries_.back().ticks, tick - latest.ticks.load(kRelaxed) - 1);
  }
  latest.time.store(time, kRelaxed);
  latest.ticks.store(tick, kRelaxed);
}

bool TickBoard::AllTickedSince(Clock::time_point time) const {
  return std::ranges::all_of(entries_.first(entries_.size() - 1), [&](const Entry& latest) {
    return latest.time > time.time_since_epoch().count();
  });
}

TickBoard::Pause TickBoard::TakeLongestPause() {
  Entry& longest = entries_.back();
  return {Clock::duration(longest.time.exchange(0)), longest.ticks.exchange(0)};
}

}  // namespace tessera::e2e
