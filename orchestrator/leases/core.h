// The orchestrator's logic: messages and time go in, messages and store commands come out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/world_clock.h"
#include "orchestrator/leases/census.h"
#include "orchestrator/leases/fencing.h"
#include "orchestrator/leases/guide.h"
#include "orchestrator/leases/history.h"
#include "orchestrator/leases/inquiries.h"
#include "orchestrator/leases/retiring.h"
#include "orchestrator/leases/scheduler.h"
#include "orchestrator/leases/stopping.h"

namespace tessera::orchestrator {

struct CoreOptions {
  v1::WorldConfig config;
  std::size_t expected_workers = 1;
  // No timeout fences a worker, so that one can sit at a breakpoint.
  bool debug = false;
  // The wall time at the Instant that the core is created.
  WallTime started;
};

struct DocumentCounts {
  std::uint64_t accepted = 0;
  std::uint64_t refused = 0;
};

// It has no I/O, threads or clock, and decides everything from its copy of the ledger: after a
// restart, a failover or a commit of unknown outcome, it reads the ledger again and carries on.
class Core {
 public:
  // How often to call Advance, besides when the core asks for it.
  static constexpr Duration kAdvancePeriod = std::chrono::milliseconds(50);

  static absl::StatusOr<std::unique_ptr<Core>> Create(Port& port, CoreOptions options,
                                                      const Geometry& geometry, Instant now);

  void Advance(Instant now);

  // From workers. Their telemetry is parsed elsewhere, and comes to AcceptTelemetry.
  void OnMessage(Connection connection, const v1::AttendRequest& message, Instant now);
  void OnClosed(Connection connection);
  void OnProbed(WorkerId worker, bool refused, Instant now);

  // From the store.
  void OnLedgerChange(const v1::LedgerChange& change, Instant now);
  void OnApplied(const absl::Status& status, Instant now);
  void OnSaveReceived(WorkerId worker, Instant received);
  void OnSaved(WorkerId worker, std::uint64_t sequence, Instant received,
               const absl::Status& status, Instant now);

  // Returns whether the poster's next document should list its entities.
  absl::StatusOr<bool> AcceptTelemetry(absl::StatusOr<telemetry::Document> document, Instant now);

  // From operators: see operator_actions.h. `done` is called once the commands are durable.
  void Commit(Commands commands, Completion done);
  void Stop(Completion done);
  void TakeCensus(Census::Done done, Instant now);
  void Inquire(bool verbose, Instant now, Inquiries::Done done);

  // Not OK if the store holds another world, or one that the world file would lose part of.
  // This core then leaves it alone.
  const absl::Status& refusal() const { return refusal_; }
  // The store holds this very world file, so its container keys are the geometry's.
  bool IsAdopted() const { return mesh_.ledger().world().spec_digest() == spec_digest_; }
  // An operator's Stop has run its course.
  bool HasStopped() const { return stopping_.IsComplete(); }
  std::string_view Phase() const;

  const v1::WorldConfig& config() const { return options_.config; }
  // With the runtime containers, once it is adopted.
  const Geometry& geometry() const { return *geometry_; }
  const Demand& demand() const { return demand_; }
  const Steering& steering() const { return steering_; }
  const Mesh& mesh() const { return mesh_; }
  const StoreLink& store() const { return store_; }
  const WorldClock& clock() const { return clock_; }
  const DocumentCounts& documents() const { return documents_; }
  const Fencing& fencing() const { return fencing_; }
  Fencing& fencing() { return fencing_; }
  const Scheduler& scheduler() const { return scheduler_; }
  Scheduler& scheduler() { return scheduler_; }
  const telemetry::Board& board() const { return board_; }
  telemetry::Board& board() { return board_; }
  // The shell joins the gateways' streams to it, and runs its errands after each Advance.
  const Guide& guide() const { return guide_; }
  Guide& guide() { return guide_; }
  const History& history() const { return history_; }
  History& history() { return history_; }
  diagnostics::Recorder& diagnostics() { return mesh_.diagnostics(); }
  WallTime started() const { return options_.started; }
  WallTime WallTimeAt(Instant now) const { return options_.started + (now - created_); }

 private:
  Core(Port& port, CoreOptions options, std::unique_ptr<Geometry> geometry,
       std::unique_ptr<planner::Balancer> balancer, Instant now);

  void OnHeartbeat(Connection connection, const v1::Heartbeat& heartbeat, Instant now);
  void OnReport(WorkerId worker, const v1::Report& report, Instant now);
  void OnLeasesReported(WorkerId worker, const v1::Report& report, Instant now);
  void ForgetWants(WorkerId worker, Instant now);
  void OnAdopted();
  void FollowContainers(const Mesh::News& news);
  void ReplaceHolds(const v1::WorldRecord& world, Instant now);

  void AdvanceSoon();
  void Welcome(Roster::Arrival arrival, Instant now);
  void ProbeUnattached(Instant now);
  Commands Decide(Instant now);
  void ReplaceUnfit(Instant now);
  // Workers are making their last saves, whichever orchestrator was asked to stop them.
  bool IsWindingDown() const;
  WorkerId Seeder() const;
  v1::Duty DutyOf(WorkerId worker, WorkerId seeder) const;

  Port& port_;
  const CoreOptions options_;
  const Instant created_;
  // Apart from the core, so that the balancer can be made first.
  const std::unique_ptr<Geometry> geometry_;
  const std::shared_ptr<const v1::WorldSpec> spec_;
  const std::string spec_digest_;
  WorldClock clock_;
  Mesh mesh_;
  StoreLink store_;
  telemetry::Board board_;
  Demand demand_;
  Retiring retiring_;
  Steering steering_;
  Scheduler scheduler_;
  Census census_;
  Fencing fencing_;
  Stopping stopping_;
  Guide guide_;
  History history_;
  Inquiries inquiries_{mesh_, guide_};
  DocumentCounts documents_;
  absl::Status refusal_;
  bool advance_requested_ = false;
  bool ledger_known_ = false;
  bool ledger_changed_ = false;
  bool adoption_submitted_ = false;
  bool started_ = false;
  // Streams that have closed since the last Advance were these workers'.
  std::vector<WorkerId> detached_;
  Instant next_expiry_{};
  Instant next_sample_{};
};

}  // namespace tessera::orchestrator
