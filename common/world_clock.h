// The time, and so the tick, that all of a world's processes share.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/ids.h"
#include "common/time.h"

namespace tessera {

// Tick n is due n periods after the world's zero. Each process runs the clock on its own time, and
// moves it forward whenever it hears of a later reading, so the mesh follows its fastest member and
// the clock never runs backwards.
class WorldClock {
 public:
  WorldClock(double tick_hz, Instant now) : period_(FromSeconds(1 / tick_hz)), zero_(now) {}

  Duration period() const { return period_; }
  std::uint64_t ReadNs(Instant now) const { return (now - zero_).count(); }
  // The latest tick that is due.
  Tick TickAt(Instant now) const { return Tick{ReadNs(now) / period_.count()}; }
  Instant DueAt(Tick tick) const { return zero_ + period_ * static_cast<std::int64_t>(Raw(tick)); }

  void CatchUpToNs(std::uint64_t reading_ns, Instant now) {
    if (reading_ns > kLatestNs) return;
    zero_ = std::min(zero_, now - Duration(reading_ns));
  }

  void CatchUpTo(Tick tick, Instant now) {
    if (Raw(tick) <= kLatestNs / period_.count()) CatchUpToNs(Raw(tick) * period_.count(), now);
  }

 private:
  // About 146 years. A later reading is nonsense, and would overflow.
  static constexpr std::uint64_t kLatestNs = std::uint64_t{1} << 62;

  Duration period_;
  Instant zero_;
};

}  // namespace tessera
