// Remembers something of a bounded number of entities, and forgets the oldest first.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/ids.h"

namespace tessera::worker {

template <typename Value>
class Recent {
 public:
  // It keeps two generations of up to this many.
  static constexpr std::size_t kGeneration = 100'000;

  void Put(EntityId id, Value value) {
    if (young_.size() == kGeneration) Age();
    young_[id] = value;
  }

  std::optional<Value> Find(EntityId id) const {
    for (const auto* generation : {&young_, &old_}) {
      if (const auto found = generation->find(id); found != generation->end()) return found->second;
    }
    return std::nullopt;
  }

  // Forgets what was put before the previous call.
  void Age() { old_ = std::exchange(young_, {}); }

 private:
  absl::flat_hash_map<EntityId, Value> young_;
  absl::flat_hash_map<EntityId, Value> old_;
};

}  // namespace tessera::worker
