#include "gateway/shell/lobby.h"

#include <utility>

namespace tessera::gateway {

Lobby::Seat Lobby::Enter(Evict evict, Instant now) {
  if (stays_.size() >= capacity_) EvictOldest(Eviction::kCrowdedOut);
  const Seat seat{++last_seat_};
  stays_[seat] = {now, std::move(evict)};
  return seat;
}

void Lobby::EvictOverdue(Instant now) {
  while (!stays_.empty() && now - stays_.begin()->second.began >= kLongestStay) {
    EvictOldest(Eviction::kOverdue);
  }
}

void Lobby::EvictOldest(Eviction eviction) {
  stays_.extract(stays_.begin()).mapped().evict(eviction);
}

}  // namespace tessera::gateway
