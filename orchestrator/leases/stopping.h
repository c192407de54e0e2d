// Follows an operator's request to stop the world until it has run its course.
#pragma once

#include <utility>
#include <vector>

#include "orchestrator/leases/store_link.h"
#include "orchestrator/store/ledger.h"

namespace tessera::orchestrator {

// The ledger's phase is what stops the workers. An orchestrator that was not itself asked to stop
// sees that through, and then lets new workers start the world again.
class Stopping {
 public:
  Stopping(const store::Ledger& ledger, StoreLink& store) : ledger_(ledger), store_(store) {}

  void Ask(Completion done) {
    asked_ = true;
    store_.Enqueue({store::command::Stop{}},
                   [this, done = std::move(done)](const absl::Status& status) {
                     recorded_ |= status.ok();
                     asked_ = recorded_;
                     status.ok() ? waiting_.push_back(done) : done(status);
                   });
  }

  bool was_asked() const { return asked_; }
  bool IsComplete() const { return recorded_ && ledger_.workers().empty(); }

  // Once it is complete.
  void TellThoseWaiting() {
    absl::Status outcome;
    if (ledger_.world().phase() == v1::WORLD_PHASE_STOPPED_UNSAVED) {
      outcome = absl::DataLossError(
          "a worker was lost before its last save, so its entities are as of the save before");
    }
    for (const Completion& done : std::exchange(waiting_, {})) done(outcome);
  }

 private:
  const store::Ledger& ledger_;
  StoreLink& store_;
  bool asked_ = false;
  bool recorded_ = false;
  std::vector<Completion> waiting_;
};

}  // namespace tessera::orchestrator
