// Decides when a worker that is on its way out should make its last save.
#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "common/time.h"
#include "orchestrator/store/commands.h"
#include "orchestrator/store/ledger.h"
#include "tessera/v1/control.pb.h"

namespace tessera::orchestrator {

// Containers that a worker still has at its last save are restored from that save. Nothing saved
// is lost that way, but they pause for longer than in a move.
class Exits {
 public:
  static constexpr Duration kDrainTimeout = std::chrono::seconds(15);

  explicit Exits(const store::Ledger& ledger) : ledger_(ledger) {}

  // The worker has asked to drain. The ledger does not say so yet.
  void OnDrainAsked(WorkerId worker, Instant now) { exits_.try_emplace(worker, Exit{now}); }
  // Has a worker that still runs, but is of no use as it is, save and start again.
  void Replace(WorkerId worker, std::string_view cause);
  void Forget(WorkerId worker) { exits_.erase(worker); }

  // Lets a draining worker finish once it is empty, or has nobody to give to, or is out of time.
  void Review(Instant now, std::vector<store::Command>& commands);

  bool IsLeaving(WorkerId worker) const { return exits_.contains(worker); }
  bool IsReplacingAny() const;
  // DUTY_SIMULATE for a worker that is staying.
  v1::Duty DutyOf(WorkerId worker) const;

 private:
  struct Exit {
    Instant began;
    v1::Duty duty = v1::DUTY_DRAIN;
  };

  const store::Ledger& ledger_;
  absl::btree_map<WorkerId, Exit> exits_;
};

}  // namespace tessera::orchestrator
