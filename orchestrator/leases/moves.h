// Sees each move through, from its reservation to its end.
#pragma once

#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "common/diagnostics/recorder.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/store/commands.h"
#include "orchestrator/store/ledger.h"

namespace tessera::orchestrator {

struct MoveCounts {
  std::uint64_t started = 0;
  std::uint64_t completed = 0;
  std::uint64_t abandoned = 0;
};

// A move is its reservation in the ledger, so a new orchestrator picks it up where it stood.
// While it is preparing, it can be called off. Once transferring it only goes forward, or ends
// with one of its workers.
class Moves {
 public:
  struct Move {
    ContainerKey container;
    std::string reason;
    v1::LeaseStage stage = v1::LEASE_STAGE_PREPARING;
    Instant stage_began;
    bool prepared = false;
    WorkerId heir = kNoWorker;
    Instant reserved_at;
  };

  // Whether a move that is still preparing should go ahead.
  using IsWanted = absl::FunctionRef<bool(const v1::LeaseRecord& reservation)>;

  Moves(const store::Ledger& ledger, Duration stage_timeout, diagnostics::Recorder& recorder)
      : ledger_(ledger), stage_timeout_(stage_timeout), recorder_(recorder) {}

  // The reason for the container's next move.
  void Explain(ContainerKey container, std::string reason);
  // Drops that reason, once the container has no owner to move from.
  void Forget(ContainerKey container) { reasons_.erase(container); }
  // After the ledger's record of this epoch has changed or gone.
  void OnLeaseChanged(Epoch epoch, Instant now);
  void OnPrepared(WorkerId worker, Epoch epoch, Instant now);

  void AddNextSteps(Instant now, IsWanted is_wanted, std::vector<store::Command>& commands) const;
  // The new owners of transfers that should long have been saved.
  std::vector<WorkerId> FindOverdue(Instant now, Duration store_well_for) const;

  // By the epoch of the reservation.
  const absl::btree_map<Epoch, Move>& in_progress() const { return moves_; }
  // Of one of those.
  planner::Assignment AssignmentOf(Epoch epoch) const;
  const MoveCounts& counts() const { return counts_; }

 private:
  void End(Epoch epoch, bool completed, Instant now);

  const store::Ledger& ledger_;
  const Duration stage_timeout_;
  diagnostics::Recorder& recorder_;
  absl::btree_map<Epoch, Move> moves_;
  absl::flat_hash_map<ContainerKey, std::string> reasons_;
  MoveCounts counts_;
};

}  // namespace tessera::orchestrator
