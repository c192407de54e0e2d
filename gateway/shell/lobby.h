// Bounds the time and the number of the sockets that are not clients: those that have yet to be
// upgraded or answered, and those that are closing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>

#include "common/time.h"

namespace tessera::gateway {

class Lobby {
 public:
  static constexpr Duration kLongestStay = std::chrono::seconds(5);

  enum class Seat : std::uint64_t {};
  enum class Eviction : std::uint8_t { kOverdue, kCrowdedOut };
  // Called once the seat has been taken away.
  using Evict = std::function<void(Eviction)>;

  explicit Lobby(std::size_t capacity) : capacity_(capacity) {}

  // At capacity, whoever has stayed longest is evicted, so that idlers cannot shut others out.
  Seat Enter(Evict evict, Instant now);
  // It may have been left or lost already.
  void Leave(Seat seat) { stays_.erase(seat); }
  void EvictOverdue(Instant now);

  std::size_t size() const { return stays_.size(); }

 private:
  struct Stay {
    Instant began;
    Evict evict;
  };

  void EvictOldest(Eviction eviction);

  const std::size_t capacity_;
  // Oldest first.
  std::map<Seat, Stay> stays_;
  std::uint64_t last_seat_ = 0;
};

}  // namespace tessera::gateway
