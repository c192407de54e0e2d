// How many commands of each type each character may still send through this gateway.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "gateway/sessions/allowance.h"
#include "tessera/ids.h"

namespace tessera::gateway {

// It outlasts connections, so that a client gains nothing by making a new one.
class CommandRates {
 public:
  // False if the character has sent too many. It can save up a second's worth, and at least one.
  bool Spend(EntityId character, std::size_t type, double per_second, Instant now) {
    const double most = std::max(1.0, per_second);
    const auto entry = allowances_.try_emplace({character, type}, per_second, most, now).first;
    return entry->second.Spend(1, now);
  }

  // Forgets those that are as good as new.
  void Sweep(Instant now) {
    absl::erase_if(allowances_, [&](const auto& entry) { return entry.second.IsFull(now); });
  }

 private:
  absl::flat_hash_map<std::pair<EntityId, std::size_t>, Allowance> allowances_;
};

}  // namespace tessera::gateway
