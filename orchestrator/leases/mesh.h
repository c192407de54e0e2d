// What the orchestrator knows of its workers and their leases, kept in step with the ledger.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/leases/briefing.h"
#include "orchestrator/leases/exits.h"
#include "orchestrator/leases/liveness.h"
#include "orchestrator/leases/moves.h"
#include "orchestrator/leases/roster.h"
#include "orchestrator/leases/tenancy.h"

namespace tessera::orchestrator {

class Mesh {
 public:
  // What a change to the ledger meant, beyond the records themselves.
  struct News {
    bool placement_changed = false;
    // The workers that have just been fenced.
    std::vector<v1::WorkerRecord> departed;
    // The containers that living workers have given back.
    std::vector<ContainerKey> declined;
    // The containers whose leases have changed, and those of them that have come to rest without
    // going idle.
    std::vector<ContainerKey> changed;
    std::vector<ContainerKey> stranded;
    std::vector<v1::ContainerEdit> edits;
  };

  Mesh(Port& port, Timeouts timeouts, Duration move_timeout, Instant now)
      : diagnostics_(diagnostics::Role::kOrchestrator, now),
        roster_(port, ledger_),
        liveness_(timeouts),
        briefing_(ledger_, roster_),
        moves_(ledger_, move_timeout, diagnostics_),
        exits_(ledger_) {}

  News Apply(const v1::LedgerChange& change, Instant now);
  // Its owner has confirmed that it is simulating. Returns whether that is news.
  bool OnActive(const v1::LeaseRecord& lease);

  const store::Ledger& ledger() const { return ledger_; }
  Roster& roster() { return roster_; }
  const Roster& roster() const { return roster_; }
  Liveness& liveness() { return liveness_; }
  const Liveness& liveness() const { return liveness_; }
  Briefing& briefing() { return briefing_; }
  const Briefing& briefing() const { return briefing_; }
  Moves& moves() { return moves_; }
  const Moves& moves() const { return moves_; }
  diagnostics::Recorder& diagnostics() { return diagnostics_; }
  Exits& exits() { return exits_; }
  const Exits& exits() const { return exits_; }
  const Tenancy& tenancy() const { return tenancy_; }

  // Empty for a worker that is not on record.
  const std::string& NameOf(WorkerId worker) const;
  // It can be given containers.
  bool IsAccepting(WorkerId worker) const {
    return roster_.IsAttached(worker) && !exits_.IsLeaving(worker);
  }

 private:
  v1::LedgerChange AsDelta(v1::LedgerChange whole) const;
  void ReduceToEdits(v1::LedgerChange& whole) const;
  // Before the ledger has the change.
  News NewsOfLeases(const v1::LedgerChange& change) const;
  void NoteWorker(WorkerId id, const std::optional<v1::WorkerRecord>& before, Instant now,
                  News& news);
  void NoteDeparture(const v1::WorkerRecord& worker, News& news);
  void NoteTenure(ContainerKey container);

  diagnostics::Recorder diagnostics_;
  store::Ledger ledger_;
  Roster roster_;
  Liveness liveness_;
  Briefing briefing_;
  Moves moves_;
  Exits exits_;
  Tenancy tenancy_;
};

}  // namespace tessera::orchestrator
