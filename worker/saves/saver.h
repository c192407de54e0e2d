// Decides when a worker saves, and puts each save together.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "common/handover_log.h"
#include "worker/core/holdings.h"
#include "worker/saves/id_mint.h"

namespace tessera::worker {

struct SaveCounts {
  std::uint64_t saves = 0;
  std::uint64_t entities = 0;
  std::uint64_t spawns_refused = 0;
  // When the latest committed save was snapshotted.
  Instant as_of{};
};

class Saver {
 public:
  struct Options {
    std::uint64_t nonce = 0;
    // Spawns are refused while the next save has this many entities' handovers to account for.
    std::size_t max_unsaved_handovers = 0;
  };

  Saver(const v1::Welcome& welcome, Options options, Instant now);

  HandoverLog& handovers() { return handovers_; }
  bool has_room() const { return handovers_.size() < options_.max_unsaved_handovers; }
  std::optional<EntityId> MintId();

  // After the fenced peers' links have been dropped.
  void OnFences(std::uint64_t fences);
  void SaveSoon() { urgent_ = true; }
  // Shortens the period until the next save.
  void SaveWithin(Duration period) { this_period_ = std::min(this_period_, period); }
  bool IsDue(v1::Duty duty, Instant now) const;

  // Between ticks, and only once the save before it has been committed.
  v1::SaveRequest Snapshot(v1::Duty duty, Tick tick, Simulation& simulation, Holdings& holdings,
                           Instant now);
  // The caller takes in the response's deliveries before the next snapshot.
  void OnCommitted(const v1::SaveRequest& save, const v1::SaveResponse& response);

  // The last save has been taken, and nothing may change after it.
  bool is_frozen() const { return frozen_; }
  const SaveCounts& counts() const { return counts_; }

 private:
  bool MustSeed(v1::Duty duty) const { return duty == v1::DUTY_SEED && !seeded_; }

  const WorkerId self_;
  const Options options_;
  const Duration period_;
  Duration this_period_ = period_;
  IdMint ids_;
  HandoverLog handovers_;
  SaveCounts counts_;
  Instant snapshot_time_;
  std::uint64_t sequence_ = 0;
  std::uint64_t fences_ = 0;
  std::uint64_t last_delivery_ = 0;
  bool urgent_ = false;
  bool seeded_ = false;
  bool frozen_ = false;
};

inline bool MustFinish(v1::Duty duty) {
  return duty == v1::DUTY_FINISH || duty == v1::DUTY_RESTART;
}

}  // namespace tessera::worker
