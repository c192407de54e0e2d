// Requests that a container stay where it is, from workers and from operators.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "common/time.h"
#include "orchestrator/telemetry/document.h"

namespace tessera::telemetry {

struct Hold {
  std::string container;
  // Empty for an operator's hold.
  std::string worker;
  Instant deadline;
};

// Each holder's hold is kept apart, so that none can shorten another's.
class HoldTable {
 public:
  // Replaces all of a worker's holds. `worker` is not empty.
  void SetWorkerHolds(std::string_view worker, std::span<const HoldRow> rows, Instant now);
  bool HasHolds(std::string_view worker) const;

  void SetOperatorHold(std::string_view container, Instant deadline);
  void ClearOperatorHold(std::string_view container);

  void Expire(Instant now);

  // For each held container, in order of id, the hold that ends last.
  std::vector<Hold> Live(Instant now) const;
  // Every holder's live hold on one container.
  std::vector<Hold> On(std::string_view container, Instant now) const;

 private:
  using Deadlines = absl::btree_map<std::string, Instant>;

  // An operator's holds are filed under the empty name, which no poster can have.
  absl::btree_map<std::string, Deadlines> by_holder_;
};

}  // namespace tessera::telemetry
