// The ghosts of entities that are between two workers.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "worker/ghosts/gallery.h"

namespace tessera::worker {

// The worker that an entity leaves sends a last sighting of it. That is kept until the heir sends a
// receipt, which comes in the same frame as the heir's own first ghost of the entity, if it is to
// have one. So there is no gap, however late either is.
class Farewells {
 public:
  // None is kept for more than `patience_ticks`.
  Farewells(WorkerId self, Gallery& gallery, std::uint64_t patience_ticks)
      : self_(self), gallery_(gallery), patience_ticks_(patience_ticks) {}

  // The ghost's worker is the heir, and `tick` is the last that `from` ran the entity in.
  void Add(std::unique_ptr<Ghost> ghost, WorkerId from, Tick tick);
  void OnReceipt(WorkerId heir, WorkerId from, Tick tick);

  // As each tick begins. `is_live` is true of this worker and its peers.
  void Expire(absl::FunctionRef<bool(WorkerId)> is_live);

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Farewell& farewell : farewells_) visit(*farewell.ghost);
  }

 private:
  struct Farewell {
    std::unique_ptr<Ghost> ghost;
    WorkerId from;
    Tick tick;
    std::uint64_t ticks_left;
  };

  const WorkerId self_;
  Gallery& gallery_;
  const std::uint64_t patience_ticks_;
  std::vector<Farewell> farewells_;
  // By heir, and then by the worker that it inherited from.
  absl::flat_hash_map<std::pair<WorkerId, WorkerId>, Tick> receipts_;
};

}  // namespace tessera::worker
