// Puts entities to sleep, and wakes them.
#pragma once

#include <cstddef>
#include <utility>

#include "absl/container/btree_set.h"
#include "tessera/entities.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

// A sleeper lies in a table of its own, which no tick, save or search for leavers looks through.
class Sleepers {
 public:
  Sleepers(Residents& residents, double tick_hz) : residents_(residents), tick_hz_(tick_hz) {}

  // `now` is the last tick that it takes part in.
  void Sleep(const Resident& resident, const WakeOn& wake, Tick now);
  // Does nothing unless the entity is here and asleep.
  void Wake(EntityId id);

  void OnArrived(const Resident& resident);
  void WakeThoseDue(Tick tick);

 private:
  using Timer = std::pair<Tick, EntityId>;

  bool IsSet(const Timer& timer) const;

  Residents& residents_;
  const double tick_hz_;
  // With those of entities that have since woken or left, which are dropped now and then.
  absl::btree_set<Timer> timers_;
  std::size_t timers_when_weeded_ = 0;
};

}  // namespace tessera::worker
