// How long mail waits for what, in ticks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tessera::worker {

class MailTiming {
 public:
  MailTiming(double tick_hz, double flush_seconds)
      : second_(TicksIn(1, tick_hz)), flush_(TicksIn(flush_seconds, tick_hz)) {}

  // For which a transmission can be accepted. It leaves time for two inquests.
  std::uint64_t lifetime() const { return 30 * second_ + 12 * flush_; }

  // When to transmit again, at `tick`, after `waited` without an answer. The pauses double. They
  // end on round ticks, so that a full mailbox is looked through only a few times a second.
  std::uint64_t DueAfter(std::uint64_t tick, std::uint64_t waited, bool durable) const {
    const std::uint64_t shortest = RoundTrip(durable);
    const std::uint64_t pause = std::clamp(waited, shortest, std::max(shortest, second_));
    const std::uint64_t step = std::max(RoundTrip(/*durable=*/false), durable ? second_ / 2 : 0);
    return (tick + pause + step - 1) / step * step;
  }

  // Without an answer, before the store is asked.
  std::uint64_t Patience(bool durable) const { return std::max(RoundTrip(durable), second_ / 2); }

  // For which a worker answers for an entity that has gone. It outlasts the longest pause.
  std::uint64_t memory() const { return 5 * second_ + 2 * RoundTrip(/*durable=*/true); }

  // Receipts expire only on whole seconds, so that a full mailbox is not looked through every tick.
  std::uint64_t ExpiryAfter(std::uint64_t tick) const { return (tick / second_ + 1) * second_; }

 private:
  static std::uint64_t TicksIn(double seconds, double tick_hz) {
    return static_cast<std::uint64_t>(std::max(1.0, std::ceil(seconds * tick_hz)));
  }

  // A durable post and its answer each wait for a save.
  std::uint64_t RoundTrip(bool durable) const {
    constexpr std::uint64_t kFewestTicks = 4;
    return std::max(kFewestTicks, second_ / 10) + (durable ? 2 * flush_ + second_ / 4 : 0);
  }

  std::uint64_t second_;
  std::uint64_t flush_;
};

}  // namespace tessera::worker
