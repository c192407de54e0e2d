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

namespace tessera::orchestrator {

class Mesh {
 public:
  // What a change to the ledger meant, beyond the records themselves.
  struct News {
    bool placement_changed = false;
    // The names of workers that have just been fenced.
    std::vector<std::string> departed;
  };

  Mesh(Port& port, Timeouts timeouts, Duration move_timeout)
      : roster(port, ledger_),
        liveness(timeouts),
        briefing(ledger_, roster),
        moves(ledger_, move_timeout),
        exits(ledger_) {}

  News Apply(const v1::LedgerChange& change, Instant now);

  const store::Ledger& ledger() const { return ledger_; }
  // Empty for a worker that is not on record.
  const std::string& NameOf(WorkerId worker) const;
  // It can be given containers.
  bool IsAccepting(WorkerId worker) const {
    return roster.IsAttached(worker) && !exits.IsLeaving(worker);
  }

 private:
  v1::LedgerChange AsDelta(v1::LedgerChange whole) const;
  void NoteWorker(WorkerId id, const std::optional<v1::WorkerRecord>& before, Instant now,
                  News& news);
  void NoteDeparture(const v1::WorkerRecord& worker, News& news);

  store::Ledger ledger_;

 public:
  Roster roster;
  Liveness liveness;
  Briefing briefing;
  Moves moves;
  Exits exits;
};

}  // namespace tessera::orchestrator
