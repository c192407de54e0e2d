// Hands entities and containers to other workers, and takes in theirs.
#pragma once

#include <optional>
#include <vector>

#include "common/handover_log.h"
#include "worker/core/holdings.h"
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
  Seams(WorkerId self, Geometry geometry, Simulation& simulation, Holdings& holdings, Links& links,
        HandoverLog& log);

  // Before a tick, and after it with the entities that have left this worker's containers. Both
  // return whether a container changed hands.
  bool TakeIn(Tick tick, Instant now);
  bool SendOut(std::vector<v1::Batch> leavers, Tick tick, Instant now);

  // Who to send a container's entities to, if anybody can take them now.
  std::optional<WorkerId> DestinationOf(ContainerKey container, Instant now);

  // Puts entities into their container, or on their way to it.
  void Accept(v1::Batch batch, Instant now);
  bool IsSound(const v1::CrossRequest& message) const;

  // The entities that are in no container here, and may not be in one elsewhere yet.
  void VisitTravelling(absl::FunctionRef<void(const v1::Batch&)> visit) const;
  // Those that have reached this worker and are in none of its containers.
  void VisitWaiting(absl::FunctionRef<void(const v1::Batch&)> visit) const;
  const SeamCounts& counts() const { return counts_; }

 private:
  void NoteDeparture(WorkerId to, v1::Batch& batch);
  void RetryParked(Instant now);

  const WorkerId self_;
  const Geometry geometry_;
  Simulation& simulation_;
  Holdings& holdings_;
  Links& links_;
  HandoverLog& log_;
  // Entities whose container is neither here nor anywhere that they can be sent. They are saved
  // as departures to this same worker.
  std::vector<v1::Batch> parked_;
  SeamCounts counts_;
};

}  // namespace tessera::worker
