// Hands entities and containers to other workers, and takes in theirs.
#pragma once

#include <optional>
#include <vector>

#include "common/handover_log.h"
#include "worker/core/holdings.h"
#include "worker/ghosts/ghosts.h"
#include "worker/mail/courier.h"
#include "worker/seams/links.h"

namespace tessera::worker {

struct SeamCounts {
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

// Every entity that leaves or arrives goes into the handover log at that moment, so each save
// accounts for exactly the crossings that its images reflect.
class Seams {
 public:
  Seams(WorkerId self, const Geometry& geometry, Simulation& simulation, Holdings& holdings,
        Routes& routes, Links& links, Ghosts& ghosts, Courier& courier, HandoverLog& log,
        diagnostics::Recorder& recorder);

  // Takes in what was sent before `tick`, the next to run. Called as messages come, it passes on
  // what has been misdirected in time for that same tick. Returns whether a container came.
  bool TakeIn(Tick tick, Instant now);
  // After a tick, with the entities that have left this worker's containers. Returns whether a
  // container went. For both, the caller then sends the links' parcels.
  bool SendOut(std::vector<v1::Batch> leavers, Instant now);

  // Who to send a container's entities to, or kNoWorker if nobody can take them now.
  WorkerId TakerOf(ContainerKey container, Instant now);

  // Puts entities into their container, or on their way to it.
  void Accept(v1::Batch batch, Instant now);
  static bool IsSound(const v1::CrossRequest& message);

  // The entities that are in no container here, and may not be in one elsewhere yet.
  void VisitTravelling(absl::FunctionRef<void(const v1::Batch&)> visit) const;
  // Those that have reached this worker and are in none of its containers.
  void VisitWaiting(absl::FunctionRef<void(const v1::Batch&)> visit) const;
  const SeamCounts& counts() const { return counts_; }
  // The ghosts and handovers sent since the last call, by the container that each entity was in or
  // bound for.
  absl::flat_hash_map<ContainerKey, std::uint64_t> TakeBytes();

 private:
  void NoteTransfer(diagnostics::Stage stage, const v1::Transfer& transfer, Instant now);
  void NoteDeparture(WorkerId to, v1::Batch& batch);
  // Entities for a container that has been removed get another, from which they find their homes.
  ContainerKey Readdress(v1::Batch& batch) const;
  void RetryParked(Instant now);

  const WorkerId self_;
  const Geometry& geometry_;
  Simulation& simulation_;
  Holdings& holdings_;
  Routes& routes_;
  Links& links_;
  Ghosts& ghosts_;
  Courier& courier_;
  HandoverLog& log_;
  diagnostics::Recorder& recorder_;
  // Entities whose container is neither here nor anywhere that they can be sent. They are saved
  // as departures to this same worker.
  std::vector<v1::Batch> parked_;
  SeamCounts counts_;
  absl::flat_hash_map<ContainerKey, std::uint64_t> handover_bytes_;
};

}  // namespace tessera::worker
