// One process's bounded record of what became of its commands, handovers, moves and saves.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/diagnostics/event.h"
#include "tessera/v1/diagnostics.pb.h"

namespace tessera::diagnostics {

// Nothing that it holds is read back but by a snapshot, so it cannot affect play. It has no clock
// or lock: it belongs to the thread of its process's core.
class Recorder {
 public:
  static constexpr std::size_t kMaxEvents = 256;
  static constexpr std::size_t kMaxEventsOfCorrelation = 32;
  static constexpr std::size_t kMaxCounters = 256;
  static constexpr std::size_t kMaxPending = 128;
  static constexpr std::size_t kMaxSuppressions = 128;
  static constexpr Duration kSuppressionWindow = std::chrono::seconds(5);

  // Its first world begins now.
  Recorder(Role role, Instant now);

  // Counts the event, and keeps it if verbose. Otherwise it builds no text and allocates nothing.
  // Whoever records a pending or deferred outcome must record a terminal one in the end.
  void Record(const Event& event, Instant now) {
    Count(event);
    if (verbose_) Keep(event, now);
  }
  // Keeps it even when not verbose, unless its like was kept within the suppression window.
  void Warn(const Event& event, Instant now) {
    Count(event);
    Keep(event, now);
  }

  bool verbose() const { return verbose_; }
  void set_verbose(bool verbose) { verbose_ = verbose; }
  // Names the declarations that subjects come from, by a hash of these bytes.
  void SetRegistry(std::string_view declarations);

  v1::DiagnosticSnapshot Snapshot() const;
  // Sets the switch, and answers if asked to.
  std::optional<v1::DiagnosticsAnswer> Obey(const v1::DiagnosticsOrder& order);
  // Cancels what is pending, and returns the world's last snapshot. The next world begins empty.
  v1::DiagnosticSnapshot CloseWorld(Instant now);

 private:
  // A correlation or, for want of one, a fingerprint of the channel, owner and subject.
  struct PendingKey {
    bool operator==(const PendingKey&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const PendingKey& key) {
      const auto revision = static_cast<std::uint64_t>(key.correlation.revision);
      // One word mixes in a third of the time of three.
      return Hash::combine(std::move(hash),
                           key.correlation.epoch ^ key.correlation.instance << 32 ^ revision << 8);
    }
    Correlation correlation;
  };
  struct Pending {
    Channel channel;
    Owner owner;
  };
  struct Suppression {
    std::uint64_t fingerprint = 0;
    Instant kept_at;
    std::uint32_t tally = 0;
  };
  struct Kept {
    // Its subject has gone, and `entity` stands for it.
    Event event;
    std::string entity;
    Instant time;
    std::uint32_t suppressed = 0;
  };

  static constexpr std::size_t CounterOf(Channel channel, Stage stage, Outcome outcome) {
    return (Raw(channel) * kStageCount + Raw(stage)) * kOutcomeCount + Raw(outcome);
  }
  static PendingKey KeyOf(const Event& event);

  void Count(const Event& event) {
    std::uint64_t& count = counts_[CounterOf(event.channel, event.stage, event.outcome)];
    if (count > 0) [[likely]] {
      ++count;
    } else {
      AddCounter(count);
    }
    if (event.outcome != Outcome::kAccepted) Track(event);
  }
  void AddCounter(std::uint64_t& count);
  void Track(const Event& event);
  void Keep(const Event& event, Instant now);
  // How many of its like were suppressed before it, or nothing if it is suppressed too.
  std::optional<std::uint32_t> PassSuppression(const Event& event, Instant now);
  void MakeRoomFor(const Correlation& correlation);
  v1::DiagnosticEvent Describe(const Kept& kept) const;

  Role role_;
  bool verbose_ = false;
  std::string registry_;
  std::uint64_t world_epoch_ = 1;
  Instant world_began_;

  std::array<std::uint64_t, kChannelCount * kStageCount * kOutcomeCount> counts_{};
  std::size_t counters_ = 0;
  std::uint64_t counter_overflow_ = 0;
  absl::flat_hash_map<PendingKey, Pending> pending_;
  std::uint64_t terminals_ = 0;
  std::uint64_t total_latency_ms_ = 0;
  std::uint64_t max_latency_ms_ = 0;
  std::vector<Suppression> suppressions_;
  std::deque<Kept> events_;
};

}  // namespace tessera::diagnostics
