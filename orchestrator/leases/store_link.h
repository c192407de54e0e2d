// Sends commands to the store one batch at a time, and tracks whether the store is well.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/leases/port.h"

namespace tessera::orchestrator {

using Commands = std::vector<store::Command>;
using Completion = std::function<void(const absl::Status&)>;

// The core works out its own commands afresh from the ledger whenever the link is idle, so a failed
// batch is simply dropped. Only an operator's commands wait in a queue, and hear how they ended.
class StoreLink {
 public:
  StoreLink(Port& port, Instant now) : port_(port), last_success_(now), well_since_(now) {}

  void Enqueue(Commands commands, Completion done);

  bool IsIdle(Instant now) const { return !in_flight_ && now >= retry_at_; }
  // While idle. With nothing to send, it now and then checks that the store can be written.
  void Submit(Commands commands, Instant now);

  void OnApplied(const absl::Status& status, Instant now);
  void OnSaved(const absl::Status& status, Instant now);

  // Nothing has been written lately, so another orchestrator may be leading.
  bool InDoubt(Instant now) const;
  // How long the store has been taking every write.
  Duration WellFor(Instant now) const;
  // Empty while the store is well.
  std::string Trouble(Instant now) const;

 private:
  void NoteOutcome(const absl::Status& status, Instant now);

  Port& port_;
  Commands queued_;
  std::vector<Completion> queued_completions_;
  std::optional<std::vector<Completion>> in_flight_;
  Instant retry_at_{};
  bool answered_ = false;
  Instant last_success_;
  Instant well_since_;
  absl::Status apply_error_;
  absl::Status save_error_;
  Instant save_failed_at_{};
};

}  // namespace tessera::orchestrator
