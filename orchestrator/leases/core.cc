#include "orchestrator/leases/core.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/geometry/runtime_boxes.h"
#include "common/log.h"
#include "common/status.h"
#include "orchestrator/leases/container_lookup.h"
#include "orchestrator/leases/sampling.h"
#include "orchestrator/store/adoption.h"
#include "orchestrator/store/container_edits.h"

namespace tessera::orchestrator {
namespace {

using namespace std::chrono_literals;

constexpr Duration kNever = 24h * 365;
// Calling off a move costs nothing, but a granted container has no owner to fall back on.
constexpr int kGrantAllowance = 10;
constexpr Duration kCensusNotice = 250ms;
constexpr Duration kCensusTimeout = 5s;
// Time for an idle container to be granted and loaded before its first sleeper is due.
constexpr Duration kAlarmNotice = 1s;

Timeouts TimeoutsOf(const CoreOptions& options) {
  if (options.debug) return {kNever, kNever, kNever};
  const Duration hang = FromSeconds(options.config.mesh().hang_timeout_seconds());
  return {.silence = FromSeconds(options.config.mesh().worker_timeout_seconds()),
          .hang = hang,
          .save = FromSeconds(options.config.world().flush_seconds()) + 2 * hang};
}

Duration PrepareTimeoutOf(const CoreOptions& options) {
  return options.debug ? kNever : FromSeconds(options.config.mesh().prepare_timeout_seconds());
}

diagnostics::Event SaveEvent(WorkerId worker, std::uint64_t sequence, const absl::Status& status,
                             Duration elapsed) {
  diagnostics::Event event{.channel = diagnostics::Channel::kSave,
                           .stage = diagnostics::Stage::kCommitted,
                           .outcome = diagnostics::Outcome::kExecuted,
                           .correlation = diagnostics::Correlation::OfSave(worker, sequence),
                           .subject = diagnostics::Subject::Worker(worker),
                           .elapsed = elapsed};
  if (status.ok()) return event;
  event.outcome = diagnostics::Outcome::kRejected;
  event.reason = absl::IsFailedPrecondition(status) ? diagnostics::Reason::kFenced
                                                    : diagnostics::Reason::kStoreFailed;
  return event;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Core>> Core::Create(Port& port, CoreOptions options,
                                                   const Geometry& geometry, Instant now) {
  auto live = std::make_unique<Geometry>(geometry);
  TESSERA_ASSIGN_OR_RETURN(auto balancer, planner::Balancer::Create(options.config, *live));
  return std::unique_ptr<Core>(
      new Core(port, std::move(options), std::move(live), std::move(balancer), now));
}

Core::Core(Port& port, CoreOptions options, std::unique_ptr<Geometry> geometry,
           std::unique_ptr<planner::Balancer> balancer, Instant now)
    : port_(port),
      options_(std::move(options)),
      created_(now),
      geometry_(std::move(geometry)),
      spec_(std::make_shared<v1::WorldSpec>(config().world())),
      spec_digest_(store::DigestOf(*spec_)),
      clock_(spec_->tick_hz(), now),
      mesh_(port, TimeoutsOf(options_), PrepareTimeoutOf(options_), now),
      store_(port, now),
      board_(config()),
      demand_(mesh_.ledger(), *geometry_),
      retiring_(mesh_, *geometry_, board_, demand_, FromSeconds(config().mesh().idle_seconds())),
      steering_(config(), mesh_.ledger(), *geometry_),
      scheduler_(mesh_, board_, *geometry_, demand_, steering_, std::move(balancer),
                 {.interval = FromSeconds(config().planner().interval_seconds()),
                  .expected_workers = options_.expected_workers,
                  .planner = config().planner()}),
      census_(mesh_.ledger(), mesh_.roster()),
      fencing_(mesh_, *geometry_),
      stopping_(mesh_.ledger(), store_) {
  diagnostics().SetRegistry(spec_digest_);
}

void Core::OnMessage(Connection connection, const v1::AttendRequest& message, Instant now) {
  const WorkerId worker = mesh_.roster().WorkerOn(connection);
  mesh_.liveness().OnHeard(worker, now);
  if (message.has_heartbeat()) {
    OnHeartbeat(connection, message.heartbeat(), now);
    return;
  }
  if (message.has_hello()) mesh_.roster().OnHello(connection, message.hello(), now);
  if (worker != kNoWorker) {
    if (message.has_report()) OnReport(worker, message.report(), now);
    if (message.has_census()) census_.OnReport(worker, message.census());
    if (message.has_diagnostics()) inquiries_.OnAnswer(worker, message.diagnostics());
    if (message.has_crash()) {
      mesh_.liveness().OnCrash(worker, ContainerKey{message.crash().container()});
    }
  }
  AdvanceSoon();
}

void Core::OnHeartbeat(Connection connection, const v1::Heartbeat& heartbeat, Instant now) {
  const WorkerId worker = mesh_.roster().WorkerOn(connection);
  const v1::Hello* newcomer = mesh_.roster().NewcomerOn(connection);
  if (worker == kNoWorker && newcomer == nullptr) return;
  mesh_.liveness().OnHeartbeat(worker, heartbeat, now);
  if (IsAdopted()) clock_.CatchUpToNs(heartbeat.world_time_ns(), now);
  v1::AttendResponse reply;
  reply.mutable_pulse()->set_world_time_ns(IsAdopted() ? clock_.ReadNs(now) : 0);
  reply.mutable_pulse()->set_in_doubt(store_.InDoubt(now));
  if (const auto* holder = newcomer ? mesh_.ledger().FindLiving(newcomer->name()) : nullptr) {
    reply.mutable_pulse()->set_name_taken(holder->nonce() != newcomer->nonce());
  }
  port_.Send(connection, reply);
}

void Core::OnReport(WorkerId worker, const v1::Report& report, Instant now) {
  OnLeasesReported(worker, report, now);
  Briefing& briefing = mesh_.briefing();
  for (const std::uint64_t key : report.watch()) briefing.Watch(worker, ContainerKey{key});
  for (const std::uint64_t key : report.unwatch()) briefing.Unwatch(worker, ContainerKey{key});
  if (report.drain()) mesh_.exits().OnDrainAsked(worker, now);
  if (!IsAdopted()) return;
  for (const v1::Want& want : report.wanted()) {
    demand_.Want(worker, ContainerKey{want.container()}, want.here());
    retiring_.OnUsed(ContainerKey{want.container()}, now);
  }
  for (const std::uint64_t key : report.unwanted()) {
    if (demand_.Unwant(worker, ContainerKey{key})) retiring_.OnUsed(ContainerKey{key}, now);
  }
}

void Core::OnLeasesReported(WorkerId worker, const v1::Report& report, Instant now) {
  const auto own_lease = [&](std::uint64_t epoch) {
    const v1::LeaseRecord* lease = mesh_.ledger().FindLease(Epoch{epoch});
    return lease != nullptr && lease->worker() == Raw(worker) ? lease : nullptr;
  };
  for (const std::uint64_t epoch : report.prepared()) {
    mesh_.moves().OnPrepared(worker, Epoch{epoch}, now);
    if (const v1::LeaseRecord* lease = own_lease(epoch)) mesh_.briefing().OnPrepared(*lease);
  }
  for (const std::uint64_t epoch : report.active()) {
    const v1::LeaseRecord* lease = own_lease(epoch);
    if (lease == nullptr || !mesh_.OnActive(*lease)) continue;
    demand_.OnActive(ContainerKey{lease->container()});
    retiring_.OnUsed(ContainerKey{lease->container()}, now);
  }
  if (!report.active().empty() && mesh_.exits().IsLeaving(worker)) scheduler_.Wake();
}

void Core::ForgetWants(WorkerId worker, Instant now) {
  for (const ContainerKey container : demand_.Forget(worker)) retiring_.OnUsed(container, now);
}

void Core::OnClosed(Connection connection) {
  const WorkerId worker = mesh_.roster().WorkerOn(connection);
  if (worker != kNoWorker) detached_.push_back(worker);
  mesh_.briefing().Close(worker);
  mesh_.roster().OnClosed(connection);
  AdvanceSoon();
}

void Core::OnProbed(WorkerId worker, bool refused, Instant now) {
  mesh_.liveness().OnProbed(worker, refused && !mesh_.roster().IsAttached(worker), now);
  if (refused) AdvanceSoon();
}

void Core::OnLedgerChange(const v1::LedgerChange& change, Instant now) {
  const std::string& stored_name = change.world().name();
  if (change.world().seeded() && stored_name != spec_->name()) {
    refusal_ = absl::InvalidArgumentError(
        absl::StrCat("the store holds the world \"", stored_name, "\", not \"", spec_->name(),
                     "\": use another data folder or store, or set world.name back"));
    return;
  }
  ledger_known_ = true;
  ledger_changed_ = true;
  ReplaceHolds(change.world(), now);
  clock_.CatchUpTo(Tick{change.world().tick()}, now);
  const bool was_adopted = IsAdopted();
  const Mesh::News news = mesh_.Apply(change, now);
  if (IsAdopted()) was_adopted ? FollowContainers(news) : OnAdopted();
  if (news.placement_changed) scheduler_.Wake();
  scheduler_.FollowPolicy(now);
  for (const ContainerKey container : news.declined) fencing_.OnDeclined(container, now);
  for (const v1::WorkerRecord& worker : news.departed) {
    board_.Forget(worker.name());
    ForgetWants(WorkerId{worker.id()}, now);
    fencing_.OnDeparted(worker, now);
  }
  AdvanceSoon();
}

// Until now, the ledger's keys were those of another world file.
void Core::OnAdopted() {
  store::AddRuntimeContainers(mesh_.ledger(), *geometry_);
  for (const ContainerKey container : geometry_->RuntimeContainers()) demand_.Reconsider(container);
  for (const ContainerKey whole : geometry_->Wholes()) {
    for (const ContainerKey piece : geometry_->PiecesOf(whole)) demand_.Reconsider(piece);
  }
  for (const auto& [epoch, lease] : mesh_.ledger().leases()) {
    const ContainerKey container{lease.container()};
    if (lease.idle()) {
      demand_.Reconsider(container);
    } else {
      demand_.OnStranded(container);
      retiring_.OnChanged(container);
    }
  }
}

void Core::FollowContainers(const Mesh::News& news) {
  std::vector<ContainerKey> changed = news.changed;
  std::vector<const v1::ContainerEdit*> edits;
  std::vector<ContainerKey> edited;
  for (const v1::ContainerEdit& edit : news.edits) {
    edits.push_back(&edit);
    edited.push_back(edit.has_cuts() ? ContainerKey{edit.cuts().whole()}
                                     : RuntimeKeyOf(edit.box().id()));
  }
  const auto add_pieces = [&] {
    for (const ContainerKey whole : edited) {
      std::ranges::copy(geometry_->PiecesOf(whole), std::back_inserter(changed));
    }
  };
  add_pieces();
  geometry_->Apply(edits, /*whole=*/false);
  add_pieces();
  for (const ContainerKey container : news.stranded) demand_.OnStranded(container);
  for (const ContainerKey container : changed) {
    demand_.Reconsider(container);
    retiring_.OnChanged(container);
  }
}

void Core::ReplaceHolds(const v1::WorldRecord& world, Instant now) {
  for (const v1::OperatorHold& hold : mesh_.ledger().world().holds()) {
    board_.ClearOperatorHold(hold.container());
  }
  for (const v1::OperatorHold& hold : world.holds()) {
    board_.SetOperatorHold(hold.container(),
                           now + (FromUnixMs(hold.until_unix_ms()) - WallTimeAt(now)));
  }
}

void Core::OnApplied(const absl::Status& status, Instant now) {
  if (std::exchange(adoption_submitted_, false) && absl::IsInvalidArgument(status)) {
    refusal_ = status;
    AdvanceSoon();
    return;
  }
  if (!status.ok()) scheduler_.Wake();
  store_.OnApplied(status, now);
  // Commands that changed nothing would only be submitted again: leave that to the timer.
  if (ledger_changed_) AdvanceSoon();
}

void Core::OnSaveReceived(WorkerId worker, Instant received) {
  mesh_.liveness().OnSaveReceived(worker, received);
}

void Core::OnSaved(WorkerId worker, std::uint64_t sequence, Instant received,
                   const absl::Status& status, Instant now) {
  mesh_.liveness().OnSaveAnswered(worker, received, status.ok(), now);
  store_.OnSaved(status, now);
  const diagnostics::Event event = SaveEvent(worker, sequence, status, now - received);
  status.ok() ? diagnostics().Record(event, now) : diagnostics().Warn(event, now);
}

absl::StatusOr<bool> Core::AcceptTelemetry(absl::StatusOr<telemetry::Document> document,
                                           Instant now) {
  absl::Status status = document.status();
  if (status.ok()) {
    const std::string poster = document->worker;
    const auto owner_of = [&](std::string_view id) -> std::string_view {
      const std::optional<ContainerKey> container = LookUp(*geometry_, mesh_.ledger(), id);
      const store::Tenure tenure =
          container ? mesh_.ledger().TenureOf(*container) : store::Tenure();
      if (tenure.vacant()) return {};
      return mesh_.NameOf(WorkerId{tenure.current().worker()});
    };
    const bool registered = mesh_.ledger().FindLiving(poster) != nullptr;
    status = board_.Accept(
        *std::move(document), now, owner_of,
        registered ? telemetry::Standing::kRegistered : telemetry::Standing::kUnregistered);
  }
  ++(status.ok() ? documents_.accepted : documents_.refused);
  if (!status.ok()) return status;
  return board_.DetailWanted(now);
}

void Core::Commit(Commands commands, Completion done) {
  store_.Enqueue(std::move(commands), std::move(done));
  AdvanceSoon();
}

void Core::Stop(Completion done) {
  stopping_.Ask(std::move(done));
  AdvanceSoon();
}

void Core::TakeCensus(Census::Done done, Instant now) {
  if (!IsAdopted() || !scheduler_.IsAllSimulated()) {
    done(absl::AbortedError("some containers are not being simulated yet"));
    return;
  }
  const Tick tick{Raw(clock_.TickAt(now + kCensusNotice)) + 1};
  census_.Start(tick, clock_.DueAt(tick) + kCensusTimeout, std::move(done));
}

void Core::Inquire(bool verbose, Instant now, Inquiries::Done done) {
  inquiries_.Start(verbose, now, std::move(done));
  AdvanceSoon();
}

std::string_view Core::Phase() const {
  if (stopping_.was_asked()) return HasStopped() ? "stopped" : "stopping";
  if (IsWindingDown()) return "stopping";
  return started_ ? "running" : "starting";
}

// A burst of inputs costs one Advance, and is heard in full before anybody is judged.
void Core::AdvanceSoon() {
  if (!std::exchange(advance_requested_, true)) port_.RequestAdvance();
}

void Core::Advance(Instant now) {
  advance_requested_ = false;
  if (!refusal_.ok()) return;
  for (const WorkerId worker : std::exchange(detached_, {})) ForgetWants(worker, now);
  demand_.RingAlarms(clock_.TickAt(now + kAlarmNotice));
  if (ledger_known_) {
    for (const Roster::Arrival arrival : mesh_.roster().Admit(now)) Welcome(arrival, now);
    ProbeUnattached(now);
  }
  if (store_.IsIdle(now)) {
    ledger_changed_ = false;
    store_.Submit(ledger_known_ ? Decide(now) : Commands(), now);
  }
  const WorkerId seeder = Seeder();
  for (const auto& [worker, record] : mesh_.ledger().workers()) {
    mesh_.briefing().SetDuty(worker, DutyOf(worker, seeder));
  }
  if (IsAdopted()) retiring_.Review(now);
  mesh_.briefing().Flush();
  census_.Review(now);
  inquiries_.Review(now);
  started_ = !IsWindingDown() && (started_ || (IsAdopted() && scheduler_.IsAllSimulated()));
  if (IsAdopted()) guide_.Follow(*spec_, mesh_.ledger(), Phase().starts_with("stop"));
  if (HasStopped()) {
    mesh_.roster().TurnAwayNewcomers();
    stopping_.TellThoseWaiting();
  }
  if (now >= next_expiry_) {
    board_.Expire(now);
    fencing_.Expire(now);
    next_expiry_ = now + 1s;
  }
  if (now >= next_sample_ && IsAdopted()) {
    SampleHistory(*this, now);
    next_sample_ = std::max(next_sample_ + History::kPeriod, now + History::kPeriod / 2);
  }
}

void Core::Welcome(Roster::Arrival arrival, Instant now) {
  const v1::WorkerRecord& record = *mesh_.ledger().FindWorker(arrival.worker);
  v1::AttendResponse message;
  v1::Welcome& welcome = *message.mutable_welcome();
  welcome.set_protocol(v1::PROTOCOL_3);
  welcome.set_verbose_diagnostics(diagnostics().verbose());
  welcome.set_worker(record.id());
  welcome.set_revision(mesh_.ledger().world().revision());
  welcome.set_prepare_timeout_ns(kGrantAllowance * PrepareTimeoutOf(options_).count());
  if (IsAdopted()) welcome.set_world_time_ns(clock_.ReadNs(now));
  if (arrival.is_new) {
    *welcome.mutable_world() = *spec_;
    welcome.set_id_block(record.id_block());
    log::Info("a worker joined", {{"worker", record.name()}, {"pid", record.pid()}});
  }
  mesh_.roster().Send(arrival.worker, message);
  mesh_.liveness().OnHeard(arrival.worker, now);
  mesh_.briefing().Open(arrival.worker);
  ForgetWants(arrival.worker, now);
  scheduler_.Wake();
}

void Core::ProbeUnattached(Instant now) {
  for (const auto& [worker, record] : mesh_.ledger().workers()) {
    if (!mesh_.roster().IsAttached(worker) && mesh_.liveness().StartProbe(worker, now)) {
      port_.Probe(worker, record.seam_address());
    }
  }
}

Commands Core::Decide(Instant now) {
  const store::Ledger& ledger = mesh_.ledger();
  Commands commands;
  fencing_.AddCommands(mesh_.liveness().Judge(now, store_.WellFor(now), Seeder()), commands);
  if (ledger.ReadyToRecover()) commands.emplace_back(store::command::Recover{});
  if (!IsAdopted()) {
    adoption_submitted_ = ledger.workers().empty();
    if (adoption_submitted_) commands.emplace_back(store::command::Adopt{spec_});
    return commands;
  }
  if (!stopping_.was_asked() && !IsWindingDown()) mesh_.roster().AddRegistrations(commands);
  // Plans wait for the fleet to be what the ledger says it is.
  if (IsWindingDown() || !commands.empty()) return commands;

  steering_.AddCommands(commands);
  ReplaceUnfit(now);
  mesh_.exits().Review(now, commands);
  const auto is_wanted = [&](const v1::LeaseRecord& move) {
    return scheduler_.IsWanted(move, now);
  };
  mesh_.moves().AddNextSteps(now, is_wanted, commands);
  if (ledger.world().seeded()) scheduler_.AddCommands(now, commands);
  return commands;
}

void Core::ReplaceUnfit(Instant now) {
  if (mesh_.exits().IsReplacingAny()) return;
  if (const std::optional<WorkerId> worker = mesh_.liveness().FindCutOff(now)) {
    mesh_.exits().Replace(*worker, "it and another worker cannot reach each other");
  }
  for (const WorkerId worker : mesh_.moves().FindOverdue(now, store_.WellFor(now))) {
    mesh_.exits().Replace(worker, "a container that was sent to it has not arrived");
  }
}

bool Core::IsWindingDown() const {
  const store::Ledger& ledger = mesh_.ledger();
  return ledger.world().phase() != v1::WORLD_PHASE_RUNNING && !ledger.workers().empty();
}

WorkerId Core::Seeder() const {
  if (mesh_.ledger().world().seeded()) return kNoWorker;
  for (const auto& [worker, record] : mesh_.ledger().workers()) {
    if (mesh_.IsAccepting(worker)) return worker;
  }
  return kNoWorker;
}

v1::Duty Core::DutyOf(WorkerId worker, WorkerId seeder) const {
  if (IsWindingDown()) return v1::DUTY_FINISH;
  if (!IsAdopted()) return v1::DUTY_RESTART;
  return worker == seeder ? v1::DUTY_SEED : mesh_.exits().DutyOf(worker);
}

}  // namespace tessera::orchestrator
