#include "worker/core/core.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "common/log.h"
#include "common/process/exit_code.h"
#include "common/status.h"
#include "worker/core/telemetry_document.h"
#include "worker/players/attachment.h"
#include "worker/sim/world.h"

namespace tessera::worker {
namespace {

using namespace std::chrono_literals;

// Retries and deadlines are looked at this often, however slow the tick.
constexpr Duration kLongestPause = 100ms;
// A first login waits for a save. A crowd of them shares a few.
constexpr Duration kBirthDelay = 100ms;

class MeshSurroundings final : public Surroundings {
 public:
  MeshSurroundings(Seams& seams, Routes& routes, Instant now)
      : seams_(seams), routes_(routes), now_(now) {}

  WorkerId TakerOf(ContainerKey container) override { return seams_.TakerOf(container, now_); }
  const v1::Route& RouteOf(ContainerKey container) override { return routes_.Watch(container); }
  void Want(ContainerKey container) override { routes_.Want(container, /*here=*/false); }
  void WantHere(ContainerKey container) override { routes_.Want(container, /*here=*/true); }

 private:
  Seams& seams_;
  Routes& routes_;
  const Instant now_;
};

}  // namespace

Exit ExitFor(const v1::Goodbye& goodbye) {
  switch (goodbye.farewell()) {
    case v1::FAREWELL_NOT_NEEDED:
      return {kExitDone, goodbye.reason()};
    case v1::FAREWELL_FENCED:
      return {kExitFenced, goodbye.reason()};
    default:
      return {kExitBadUsage, goodbye.reason()};
  }
}

absl::StatusOr<std::unique_ptr<Core>> Core::Create(const Game& game, const v1::Welcome& welcome,
                                                   CoreOptions options, Port& port, Vitals& vitals,
                                                   Instant now) {
  if (welcome.protocol() != v1::PROTOCOL_3) {
    return absl::FailedPreconditionError("the orchestrator is of another version of Tessera");
  }
  TESSERA_ASSIGN_OR_RETURN(Geometry geometry, Geometry::Create(welcome.world().geometry()));
  Foundation foundation{
      .geometry = std::make_unique<Geometry>(std::move(geometry)),
      .saver = std::make_unique<Saver>(
          welcome, Saver::Options{options.nonce, options.max_unsaved_handovers}, now)};
  SimulationHost host{.mint_id = [saver = foundation.saver.get()] { return saver->MintId(); },
                      .clock = options.clock,
                      .cpu_clock = options.cpu_clock,
                      .running_container = &vitals.running_container};
  TESSERA_ASSIGN_OR_RETURN(
      foundation.simulation,
      Simulation::Create(game, welcome.world(), *foundation.geometry, std::move(host)));
  return std::unique_ptr<Core>(
      new Core(welcome, std::move(foundation), std::move(options), port, vitals, now));
}

Core::Core(const v1::Welcome& welcome, Foundation foundation, CoreOptions options, Port& port,
           Vitals& vitals, Instant now)
    : self_{welcome.worker()},
      geometry_(std::move(foundation.geometry)),
      saver_(std::move(foundation.saver)),
      simulation_(std::move(foundation.simulation)),
      options_(std::move(options)),
      port_(port),
      vitals_(vitals),
      diagnostics_(diagnostics::Role::kWorker, now),
      clock_(welcome.world().tick_hz(), now),
      links_(self_, clock_.period(), port, diagnostics_),
      store_(port, diagnostics_),
      holdings_(self_, *geometry_, routes_, *simulation_),
      ghosts_(self_, simulation_->world(), routes_, links_),
      lookout_(simulation_->world().residents, holdings_),
      courier_(self_, simulation_->world().mail, lookout_, ghosts_, routes_, links_,
               options_.max_unsaved_handovers),
      seams_(self_, *geometry_, *simulation_, holdings_, routes_, links_, ghosts_, courier_,
             saver_->handovers(), diagnostics_),
      gateways_(self_, simulation_->world(), welcome.world().players().region_size(), port,
                diagnostics_),
      prepare_timeout_(welcome.prepare_timeout_ns()),
      next_sweep_(now),
      telemetry_time_(now) {
  diagnostics_.set_verbose(welcome.verbose_diagnostics());
  clock_.CatchUpToNs(welcome.world_time_ns(), now);
  next_tick_ = Tick{Raw(clock_.TickAt(now)) + 1};
}

Core::~Core() { holdings_.ReleaseAll(); }

void Core::OnControl(const v1::AttendResponse& message, Instant now) {
  if (message.has_welcome()) {
    prepare_timeout_ = Duration(message.welcome().prepare_timeout_ns());
    diagnostics_.set_verbose(message.welcome().verbose_diagnostics());
    holdings_.RepeatReports();
    routes_.RepeatReports();
    drain_unreported_ = drain_began_.has_value();
    detail_ = false;
  } else if (message.has_update()) {
    OnUpdate(message.update(), now);
  } else if (message.has_pulse()) {
    clock_.CatchUpToNs(message.pulse().world_time_ns(), now);
  } else if (message.has_telemetry()) {
    detail_ = message.telemetry().detail();
    const std::string& error = message.telemetry().error();
    if (!error.empty()) log::Warning("telemetry was refused", {{"cause", error}});
  } else if (message.has_diagnostics()) {
    OnDiagnosticsOrder(message.diagnostics());
  } else if (message.has_census_tick()) {
    census_tick_ = Tick{message.census_tick()};
    if (*census_tick_ < next_tick_) SendCensus(*census_tick_, /*late=*/true);
  } else if (message.goodbye().farewell() == v1::FAREWELL_FINISHED) {
    Finish();
  } else if (message.has_goodbye()) {
    exit_ = ExitFor(message.goodbye());
  }
}

void Core::OnDiagnosticsOrder(const v1::DiagnosticsOrder& order) {
  std::optional<v1::DiagnosticsAnswer> answer = diagnostics_.Obey(order);
  if (!answer) return;
  v1::AttendRequest message;
  *message.mutable_diagnostics() = *std::move(answer);
  port_.SendControl(message);
}

void Core::OnUpdate(const v1::Update& update, Instant now) {
  if (update.whole()) {
    absl::flat_hash_set<std::uint64_t> listed;
    for (const v1::Peer& peer : update.peers()) listed.insert(peer.worker());
    for (const WorkerId peer : links_.Peers()) {
      if (!listed.contains(Raw(peer))) links_.RemovePeer(peer, now);
    }
  }
  for (const v1::Peer& peer : update.peers()) {
    links_.AddPeer(WorkerId{peer.worker()}, peer.seam_address());
  }
  for (const std::uint64_t peer : update.fenced_peers()) links_.RemovePeer(WorkerId{peer}, now);
  saver_->OnFences(update.fences());
  simulation_->world().players.OnFences(update.fences());
  if (update.save_now()) saver_->SaveSoon();
  if (saver_->is_frozen()) return;
  if (!MustFinish(duty_)) duty_ = update.duty();
  const std::uint64_t revision = geometry_->revision();
  geometry_->Apply(
      {update.containers().data(), update.containers().data() + update.containers_size()},
      update.whole());
  if (geometry_->revision() != revision) simulation_->OnGeometryChanged();
  holdings_.OnUpdate(update);
  ghosts_.OnUpdate(update);
}

void Core::OnSeam(v1::CrossRequest message, Instant now) {
  if (saver_->is_frozen()) return;
  if (!Seams::IsSound(message)) {
    log::Error("a peer sent malformed entities", {{"peer", message.from_worker()}});
    return;
  }
  const Tick tick{message.tick()};
  if (links_.Receive(std::move(message))) clock_.CatchUpTo(tick, now);
}

void Core::OnGateway(GatewayStream stream, v1::ServeRequest message) {
  if (!saver_->is_frozen()) gateways_.OnMessage(stream, std::move(message));
}

void Core::OnPersisted(v1::PersistResponse response, Instant now) {
  for (const v1::Failure& failure : {response.save_failed(), response.load_failed()}) {
    if (failure.fenced()) {
      exit_ = {kExitFenced, failure.cause()};
      return;
    }
  }
  if (const auto save = store_.OnResponse(response, now)) {
    OnSaved(*save, *response.mutable_saved(), now);
  }
  if (!response.has_loaded()) return;
  CatchUpWithStore(Tick{response.loaded().tick()}, now);
  holdings_.OnLoaded(std::move(*response.mutable_loaded()));
}

// An entity's ticks only ever rise, whatever the clock of the worker that it was saved by.
void Core::CatchUpWithStore(Tick saved, Instant now) {
  clock_.CatchUpTo(saved, now);
  next_tick_ = std::max(next_tick_, Tick{Raw(saved) + 1});
}

void Core::OnSaved(const v1::SaveRequest& save, v1::SaveResponse& response, Instant now) {
  saver_->OnCommitted(save, response);
  if (save.last()) return Finish();
  simulation_->world().players.characters().OnCommitted();
  if (!response.deliveries().empty() || !response.vanished().empty()) {
    CatchUpWithStore(Tick{response.tick()}, now);
  }
  lookout_.OnInquest(response.inquest());
  courier_.OnCommitted(response, now);
  for (v1::Batch& batch : *response.mutable_deliveries()) {
    NoteRestored(batch);
    seams_.Accept(std::move(batch), now);
  }
}

void Core::Finish() {
  const bool restart = duty_ == v1::DUTY_RESTART && !drain_began_;
  exit_ = restart ? Exit{kExitRestart, "it is saved, and the orchestrator wants it started again"}
                  : Exit{kExitDone, "it is saved"};
}

void Core::Drain(Instant now) {
  if (drain_began_) return;
  drain_began_ = now;
  drain_unreported_ = true;
}

Instant Core::Advance(Instant now) {
  if (!exit_ && drain_began_ && now - *drain_began_ > kShutdownTimeout) {
    exit_ = {kExitFailed,
             "it could not save before shutting down: changes since its last save are lost"};
  }
  if (exit_) return now;
  store_.Advance(now);
  Vitals::Reading vitals{.expected_at = now + kLongestPause};
  if (!saver_->is_frozen()) {
    vitals.expected_at = std::clamp(Simulate(now), now, vitals.expected_at);
    vitals.unreachable_peers = links_.Unreachable(now);
    Report();
    PostTelemetry(now);
    UseStore(now);
  }
  vitals.entities = stats_.entities = simulation_->entity_count();
  vitals.dormant = stats_.dormant;
  vitals.world_zero = clock_.DueAt(Tick{0});
  vitals_.Set(vitals);
  return vitals.expected_at;
}

// Returns when there is more to do.
Instant Core::Simulate(Instant now) {
  // Content loads in slices, so that hundreds of new containers do not stop the others.
  const Duration slice_end = options_.clock() + clock_.period() / 2;
  const bool unfinished = holdings_.Advance([&] { return options_.clock() < slice_end; });
  holdings_.DeclineIfStuck(prepare_timeout_, now);
  if (holdings_.has_declined()) saver_->SaveSoon();
  if (now >= clock_.DueAt(next_tick_)) {
    RunTick(now);
  } else {
    TakeIn(next_tick_, now);
    links_.Relay(last_tick(), now);
  }
  return unfinished ? now : clock_.DueAt(next_tick_);
}

void Core::UseStore(Instant now) {
  if (!store_.IsLoading()) {
    v1::LoadRequest load = holdings_.WantedImages();
    if (!load.epochs().empty()) store_.Load(std::move(load), now);
  }
  if (!store_.IsSaving() && saver_->IsDue(duty_, now)) Save(now);
}

void Core::Save(Instant now) {
  // Before the snapshot, which lets containers rest.
  if (lookout_.is_watching()) {
    seams_.VisitTravelling([&](const v1::Batch& batch) { lookout_.See(batch); });
  }
  v1::Testimony testimony = lookout_.Testify();
  simulation_->world().players.characters().OnSnapshot(/*last=*/MustFinish(duty_));
  v1::SaveRequest save = saver_->Snapshot(duty_, last_tick(), *simulation_, holdings_, now);
  *save.mutable_testimony() = std::move(testimony);
  courier_.OnSnapshot(save);
  store_.Save(std::move(save), now);
}

void Core::TakeIn(Tick tick, Instant now) {
  if (seams_.TakeIn(tick, now)) saver_->SaveSoon();
  courier_.Forward(now);
}

void Core::RunTick(Instant now) {
  const std::uint64_t behind = Raw(clock_.TickAt(now)) - Raw(next_tick_);
  if (behind > kMaxTicksBehind) {
    stats_.ticks_skipped += behind;
    next_tick_ = clock_.TickAt(now);
  }
  const Tick tick = std::exchange(next_tick_, Tick{Raw(next_tick_) + 1});
  if (census_tick_ && tick >= *census_tick_) SendCensus(*census_tick_, /*late=*/false);

  TakeIn(tick, now);
  MeshSurroundings surroundings(seams_, routes_, now);
  simulation_->world().mail.AllowDurable(saver_->has_room() && courier_.has_room());
  ghosts_.BeginTick();
  std::vector<v1::Batch> leavers = simulation_->RunTick(tick, surroundings);
  gateways_.publisher().Publish();
  ghosts_.Send(holdings_.TransfersDue(), surroundings, now);
  const bool sent_container = seams_.SendOut(std::move(leavers), now);
  if (sent_container || simulation_->has_urgent_edits()) saver_->SaveSoon();
  gateways_.Send(now);
  if (simulation_->world().players.characters().needs_saving()) saver_->SaveWithin(kBirthDelay);
  courier_.Dispatch(now);
  TakeIn(next_tick_, now);
  links_.Flush(tick, now);
  if (now >= next_sweep_) {
    next_sweep_ = now + FromSeconds(Routes::kSweepSeconds);
    simulation_->WantAnchored(surroundings);
    holdings_.RenewWatches();
    routes_.Sweep();
  }
  stats_.tick = tick;
  ++stats_.ticks;
}

void Core::SendCensus(Tick tick, bool late) {
  census_tick_.reset();
  v1::AttendRequest message;
  v1::CensusReport& report = *message.mutable_census();
  report.set_tick(Raw(tick));
  report.set_late(late);
  if (!late) ListEntities(report);
  port_.SendControl(message);
}

void Core::ListEntities(v1::CensusReport& report) const {
  for (const auto& [container, holding] : holdings_.all()) {
    if (!holding.open) continue;
    simulation_->VisitEntities(container, [&](const EntitySample& entity) {
      if (entity.presence != v1::PRESENCE_ENDED) report.add_resident_ids(Raw(entity.id));
      return true;
    });
  }
  seams_.VisitTravelling([&](const v1::Batch& batch) {
    ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
      if (block.presence() != v1::PRESENCE_ENDED) report.add_travelling_ids(Raw(IdAt(block, row)));
    });
  });
}

void Core::Report() {
  v1::AttendRequest message;
  v1::Report& report = *message.mutable_report() = holdings_.TakeReport();
  routes_.Report(report);
  report.set_drain(std::exchange(drain_unreported_, false));
  if (report.ByteSizeLong() > 0) port_.SendControl(message);
}

void Core::PostTelemetry(Instant now) {
  if (now - telemetry_time_ < (detail_ ? 500ms : 1000ms)) return;
  const Duration window = now - std::exchange(telemetry_time_, now);
  stats_.dormant = simulation_->dormant_count();
  // Detail lasts for one document: without a reply, the next has none.
  TelemetryCounts counts{.name = options_.name,
                         .worker = self_,
                         .tick = stats_.tick,
                         .detail = std::exchange(detail_, false),
                         .ghosts = ghosts_.CountByContainer(),
                         .bytes_sent = seams_.TakeBytes(),
                         .window = window,
                         .interest = gateways_.publisher().Sample()};
  const auto sample = std::make_shared<TelemetrySample>(
      SampleTelemetry(std::move(counts), *geometry_, holdings_, *simulation_));
  port_.SendTelemetry([sample] { return WriteTelemetry(std::move(*sample)); });
}

CoreStats Core::Stats() const {
  CoreStats stats = stats_;
  stats.containers = holdings_.all().size();
  stats.handovers = seams_.counts();
  stats.ghosts = ghosts_.stats();
  stats.mail = simulation_->world().mail.counts();
  stats.saved = saver_->counts();
  stats.save_failures = store_.failures();
  stats.saves_failing = store_.is_failing();
  stats.leaving = drain_began_ || duty_ == v1::DUTY_DRAIN || MustFinish(duty_);
  return stats;
}

}  // namespace tessera::worker
