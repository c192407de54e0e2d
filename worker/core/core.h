// A worker's logic: messages and time go in, messages come out.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "common/diagnostics/recorder.h"
#include "common/world_clock.h"
#include "worker/core/vitals.h"
#include "worker/players/gateway_streams.h"
#include "worker/saves/saver.h"
#include "worker/saves/store_client.h"
#include "worker/seams/seams.h"

namespace tessera::worker {

// Why the process should end, with one of the codes of exit_code.h.
struct Exit {
  int code = 0;
  std::string reason;
};

Exit ExitFor(const v1::Goodbye& goodbye);

struct CoreOptions {
  std::string name;
  std::uint64_t nonce = 0;
  // See SimulationHost.
  std::function<Duration()> clock;
  std::function<Duration()> cpu_clock;
  // See Saver. It also bounds the durable posts that wait for a save.
  std::size_t max_unsaved_handovers = 1'000'000;
};

struct CoreStats {
  Tick tick{};
  std::uint64_t ticks = 0;
  std::uint64_t ticks_skipped = 0;
  std::size_t entities = 0;
  std::size_t dormant = 0;
  std::size_t containers = 0;
  SeamCounts handovers;
  GhostStats ghosts;
  MailCounts mail;
  SaveCounts saved;
  std::uint64_t save_failures = 0;
  bool saves_failing = false;
  bool leaving = false;
};

// It has no I/O, threads or clock of its own, and needs the orchestrator for nothing that a tick
// does. It begins with a worker's first Welcome.
class Core {
 public:
  // A tick that is due runs at once, so a worker catches up after a hiccup. One that is further
  // behind than this skips to the present: its world slows down rather than lurching.
  static constexpr std::uint64_t kMaxTicksBehind = 4;
  // A worker that was asked to end gives up on saving after this. It leaves time for the
  // orchestrator's own limit on a drain, and is within the 30 s that most supervisors allow.
  static constexpr Duration kShutdownTimeout = std::chrono::seconds(25);

  static absl::StatusOr<std::unique_ptr<Core>> Create(const Game& game, const v1::Welcome& welcome,
                                                      CoreOptions options, Port& port,
                                                      Vitals& vitals, Instant now);

  void OnControl(const v1::AttendResponse& message, Instant now);
  void OnSeam(v1::CrossRequest message, Instant now);
  void OnSaveStreamOpened() { store_.OnStreamOpened(); }
  void OnPersisted(v1::PersistResponse response, Instant now);
  // What these bring waits for the next tick, so there is no need to Advance for them.
  void OnGateway(GatewayStream stream, v1::ServeRequest message);
  void OnGatewayClosed(GatewayStream stream) { gateways_.OnClosed(stream); }
  // The process has been asked to end.
  void Drain(Instant now);

  // Runs at most one tick. Call it after any message, and again at the time that it returns.
  Instant Advance(Instant now);

  // Once set, nothing more should be called but the destructor, which releases the containers.
  const std::optional<Exit>& exit() const { return exit_; }
  CoreStats Stats() const;
  diagnostics::Recorder& diagnostics() { return diagnostics_; }
  const diagnostics::Recorder& diagnostics() const { return diagnostics_; }
  const Holdings& holdings() const { return holdings_; }
  const Simulation& simulation() const { return *simulation_; }
  // The entities that have reached this worker and are in none of its containers.
  void VisitWaiting(absl::FunctionRef<void(const v1::Batch&)> visit) const {
    seams_.VisitWaiting(visit);
  }
  void ListEntities(v1::CensusReport& report) const;

  ~Core();

 private:
  // What the simulation needs to exist, and then the simulation, whose making can fail.
  struct Foundation {
    std::unique_ptr<Geometry> geometry;
    std::unique_ptr<Saver> saver;
    std::unique_ptr<Simulation> simulation;
  };

  Core(const v1::Welcome& welcome, Foundation foundation, CoreOptions options, Port& port,
       Vitals& vitals, Instant now);

  void OnUpdate(const v1::Update& update, Instant now);
  void OnDiagnosticsOrder(const v1::DiagnosticsOrder& order);
  void OnSaved(const v1::SaveRequest& save, v1::SaveResponse& response, Instant now);
  Instant Simulate(Instant now);
  void UseStore(Instant now);
  void Save(Instant now);
  void Finish();
  void CatchUpWithStore(Tick saved, Instant now);
  Tick last_tick() const { return Tick{Raw(next_tick_) - 1}; }
  void TakeIn(Tick tick, Instant now);
  void RunTick(Instant now);
  void SendCensus(Tick tick, bool late);
  void Report();
  void PostTelemetry(Instant now);

  const WorkerId self_;
  const std::unique_ptr<Geometry> geometry_;
  const std::unique_ptr<Saver> saver_;
  const std::unique_ptr<Simulation> simulation_;
  const CoreOptions options_;
  Port& port_;
  Vitals& vitals_;
  diagnostics::Recorder diagnostics_;
  WorldClock clock_;
  Links links_;
  StoreClient store_;
  Routes routes_;
  Holdings holdings_;
  Ghosts ghosts_;
  Lookout lookout_;
  Courier courier_;
  Seams seams_;
  GatewayStreams gateways_;

  v1::Duty duty_ = v1::DUTY_SIMULATE;
  Duration prepare_timeout_;
  Tick next_tick_;
  Instant next_sweep_;
  std::optional<Tick> census_tick_;
  std::optional<Instant> drain_began_;
  bool drain_unreported_ = false;
  std::optional<Exit> exit_;
  CoreStats stats_;

  Instant telemetry_time_;
  bool detail_ = false;
};

}  // namespace tessera::worker
