// A standby's judgement of whether the leader is gone. It has no I/O and no clock.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "common/time.h"

namespace tessera::store {

// How often the leader renews, and a standby looks.
inline constexpr std::chrono::milliseconds kRenewalPeriod{100};

// A leader that has not renewed for this long is hung or cut off.
inline constexpr std::chrono::milliseconds kLeaderTimeout{1500};

// Two looks this far apart mean that the database or this machine stalled, for the leader too.
inline constexpr std::chrono::milliseconds kStall{600};

// After an outage or a stall, how long the leader has to time out, reconnect and renew.
inline constexpr std::chrono::milliseconds kOutageGrace{6000};

// What the database says of the leader.
struct Sighting {
  std::int64_t term = 0;
  std::int64_t renewals = 0;
  // There has been no leader yet, or it has resigned.
  bool vacant = false;
  // The leader has a session open.
  bool connected = false;
};

class LeaderWatch {
 public:
  // Whether to take the lead now.
  bool Observe(const Sighting& sighting, Instant now);

  // The standby could not look.
  void NoteOutage() { interrupted_ = true; }

 private:
  std::optional<Sighting> last_;
  Instant last_look_;
  Instant deadline_;
  bool interrupted_ = false;
  // There has been an outage, and no renewal since.
  bool in_grace_ = false;
};

}  // namespace tessera::store
