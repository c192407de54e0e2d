// Counts the live entities of the whole mesh, as of one tick.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "orchestrator/leases/roster.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::orchestrator {

// No worker takes in what a peer sent after a tick before it has reached that tick itself, so the
// workers' lists for one tick fit together.
class Census {
 public:
  using Done = std::function<void(absl::StatusOr<v1::TakeCensusResponse>)>;

  Census(const store::Ledger& ledger, const Roster& roster) : ledger_(ledger), roster_(roster) {}

  void Start(Tick tick, Instant deadline, Done done);
  void OnReport(WorkerId worker, const v1::CensusReport& report);
  // Gives up when time runs out or the fleet changes.
  void Review(Instant now);

 private:
  struct Count {
    Tick tick;
    Instant deadline;
    std::uint64_t turnover = 0;
    Done done;
    absl::flat_hash_set<WorkerId> awaited;
    std::vector<std::uint64_t> residents;
    std::vector<std::uint64_t> travellers;
  };

  void Finish(absl::StatusOr<v1::TakeCensusResponse> result);

  const store::Ledger& ledger_;
  const Roster& roster_;
  std::unique_ptr<Count> count_;
};

}  // namespace tessera::orchestrator
