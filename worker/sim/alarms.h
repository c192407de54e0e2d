// The sleepers that a visitor would wake, searchable by where the visitor is.
#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/ids.h"
#include "worker/sim/still_index.h"

namespace tessera::worker {

class Alarms {
 public:
  explicit Alarms(std::function<Duration()> clock) : clock_(std::move(clock)) {}

  // For a sleeper that has none. The position is finite.
  void Set(EntityId sleeper, ScopeKey scope, const Vec3& position, double radius);
  void Clear(EntityId sleeper);
  bool empty() const { return alarms_.empty(); }

  // Appends the sleepers that have this position within their radius, and clears their alarms, so
  // that no other visitor finds them again.
  void SetOff(ScopeKey scope, const Vec3& visitor, std::vector<EntityId>& sleepers);

 private:
  // By scope and level, so that one wide alarm does not widen the search for all. An entry's state
  // is its radius.
  using Indexes = std::map<std::pair<ScopeKey, int>, StillIndex>;

  struct Alarm {
    Indexes::iterator index;
    StillIndex::Slot slot;
  };

  std::function<Duration()> clock_;
  Indexes indexes_;
  absl::flat_hash_map<EntityId, Alarm> alarms_;
};

}  // namespace tessera::worker
