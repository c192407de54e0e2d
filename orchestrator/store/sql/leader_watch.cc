#include "orchestrator/store/sql/leader_watch.h"

#include <utility>

namespace tessera::store {

bool LeaderWatch::Observe(const Sighting& sighting, Instant now) {
  const std::optional<Sighting> previous = std::exchange(last_, sighting);
  const Duration gap = now - std::exchange(last_look_, now);
  const bool interrupted = std::exchange(interrupted_, false) || (previous && gap > kStall);
  const bool same_leader = previous && previous->term == sighting.term;

  if (interrupted) {
    in_grace_ = true;
    deadline_ = now + kOutageGrace;
  } else if (!same_leader || previous->renewals != sighting.renewals) {
    in_grace_ = false;
    deadline_ = now + kLeaderTimeout;
  }

  // Its sessions closed while ours stayed well, so its process has ended. A leader that was never
  // seen connected may be on its way back from an outage that this standby missed.
  const bool exited = same_leader && !in_grace_ && previous->connected && !sighting.connected;
  return sighting.vacant || exited || now >= deadline_;
}

}  // namespace tessera::store
