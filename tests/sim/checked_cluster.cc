#include "tests/sim/checked_cluster.h"

#include <utility>

#include "common/config/world_file.h"
#include "orchestrator/store/records.h"
#include "tests/sim/checkers/checkers.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kInspectionPeriod = 100ms;

v1::WorldConfig ConfigOf(const Setup& setup, const std::vector<std::string>& more_overrides) {
  std::vector<std::string> overrides = setup.overrides;
  overrides.insert(overrides.end(), more_overrides.begin(), more_overrides.end());
  v1::WorldConfig config =
      ParseWorldFile(setup.workload->WorldFile(), "simulated.toml", overrides).value();
  setup.workload->Adjust(*config.mutable_world());
  return config;
}

}  // namespace

CheckedCluster::CheckedCluster(Setup setup)
    : Cluster({.seed = setup.seed,
               .standby = setup.standby,
               .max_unsaved_handovers = setup.max_unsaved_handovers},
              ConfigOf(setup, {})),
      setup_(std::move(setup)),
      witnesses_(MakeCheckers(*this)) {
  disk().on_commit = [this](bool touched_entities) { OnCommit(touched_entities); };
  if (setup_.sabotage == Sabotage::kEpochsAreNotStored) disk().ignored_statement = "INTO leases";
  if (setup_.sabotage == Sabotage::kEventsAreNotStored) disk().ignored_statement = "INTO events";
  Start(setup_.workers);
}

// The games' release hooks may use what this class holds.
CheckedCluster::~CheckedCluster() {
  for (const std::unique_ptr<WorkerProcess>& worker : all_workers()) worker->FreeCore();
}

void CheckedCluster::Fail(std::string checker, std::string message) {
  if (!setup_.only_checker.empty() && checker != setup_.only_checker) return;
  if (!failure_) failure_ = {std::move(checker), std::move(message), timeline().now()};
}

void CheckedCluster::OnCommit(bool touched_entities) {
  Stored now;
  if (!touched_entities) now = {.ages = stored_.ages, .on_demand = stored_.on_demand};
  const absl::Status status = disk().truth().Read([&] {
    TESSERA_ASSIGN_OR_RETURN(const v1::LedgerChange ledger, store::ReadLedger(disk().truth()));
    now.ledger.Apply(ledger);
    return touched_entities ? ReadEntities(now) : absl::OkStatus();
  });
  if (!status.ok()) Fail("store", MessageOf(status));
  const Stored before = std::exchange(stored_, std::move(now));
  Tell(&Witness::OnCommit, before, stored_);
}

absl::Status CheckedCluster::ReadEntities(Stored& stored) {
  return store::VisitSavedEntities(
      disk().truth(), [&](ContainerKey container, const v1::EntityBlock& block, std::size_t row) {
        if (block.presence() == v1::PRESENCE_ENDED) return absl::OkStatus();
        const EntityId id = IdAt(block, row);
        const bool is_new = stored.ages.try_emplace(id, workload().AgeOf(block, row)).second;
        if (!is_new) stored.doubled.push_back(id);
        if (IsOnDemand(container)) stored.on_demand[id] = container;
        return absl::OkStatus();
      });
}

bool CheckedCluster::RunUntil(absl::FunctionRef<bool()> condition, Duration limit) {
  // Fine steps, so that a scenario can act in the middle of a move.
  constexpr Duration kStep = 5ms;
  for (const Duration end = timeline().now() + limit; !failure_ && timeline().now() < end;) {
    if (condition()) return true;
    Run(kStep);
    if (timeline().now() % kInspectionPeriod == 0s) Tell(&Witness::OnInspection);
  }
  return false;
}

void CheckedCluster::RunFor(Duration length) {
  RunUntil([] { return false; }, length);
}

bool CheckedCluster::IsSettled() {
  return IsSteady() && leader().core()->store().WellFor(leader().Now()) > 0s;
}

void CheckedCluster::Conclude() {
  // It must stay settled for longer than any timeout that may still be running.
  const Duration lasting = FromSeconds(config().mesh().worker_timeout_seconds()) + 2s;
  std::uint64_t turnover = 0;
  Duration since = timeline().now();
  const auto has_settled = [&] {
    const v1::WorldRecord& world = stored_.ledger.world();
    const std::uint64_t latest = world.fences() + world.last_worker();
    if (std::exchange(turnover, latest) != latest || !leader().is_alive()) since = timeline().now();
    return timeline().now() - since > lasting && IsSettled();
  };
  if (!RunUntil(has_settled)) Fail("settles", "the mesh did not settle within a minute");
  if (!failure_) Tell(&Witness::OnCalm);
  Stop();
}

void CheckedCluster::Stop() {
  setup_.restart_workers = false;
  const auto outcome = Ask<v1::StopResponse>(v1::StopRequest());
  if (!RunUntil([&] { return outcome->has_value() && LiveWorkers().empty(); }, 5s)) {
    Fail("settles", "the world did not stop");
  } else if (const absl::Status status = outcome->value_or(v1::StopResponse()).status();
             !status.ok()) {
    Fail("settles", MessageOf(status));
  } else {
    Tell(&Witness::OnStopped);
  }
}

WorkerProcess* CheckedCluster::OwnerOf(ContainerKey container) {
  for (WorkerProcess* worker : LiveWorkers()) {
    if (stored_.ledger.IsLiving(worker->id()) && worker->core()->holdings().IsOpen(container)) {
      return worker;
    }
  }
  return nullptr;
}

void CheckedCluster::Reconfigure(const std::vector<std::string>& overrides) {
  Configure(ConfigOf(setup_, overrides));
  leader().Kill();
}

Game CheckedCluster::MakeGame(WorkerProcess& worker) {
  Game game = workload().MakeGame(*this, worker);
  game.OnTick([this, &worker, tick = game.declarations().tick](Container& container) {
    if (container.id() == poisoned_container) worker.CrashInGameCode();
    if (tick && !worker.is_crashing()) tick(container);
  });
  game.OnPrepare(
      [this, prepare = game.declarations().prepare](const ContainerInfo& info, const Ready& ready) {
        if (info.id == unpreparable_container) return;
        prepare ? prepare(info, ready) : ready.Signal();
      });
  return game;
}

void CheckedCluster::OnWorkerEnded(WorkerProcess& worker) {
  timeline().After(timeline().Between(10ms, 3s), [this, name = worker.name()] {
    if (setup_.restart_workers) StartWorker(name);
  });
}

void CheckedCluster::OnOrchestratorEnded(const OrchestratorProcess& orchestrator) {
  timeline().After(orchestrator_downtime,
                   [this, address = AddressOf(orchestrator)] { StartOrchestrator(address); });
}

void CheckedCluster::OnWorldStopped(OrchestratorProcess& orchestrator) {
  if (setup_.restart_workers) orchestrator.Kill();
}

std::shared_ptr<const v1::SaveRequest> CheckedCluster::OnSave(
    std::shared_ptr<const v1::SaveRequest> save) {
  if (setup_.sabotage != Sabotage::kNone) {
    const auto broken = std::make_shared<v1::SaveRequest>(*save);
    if (setup_.sabotage == Sabotage::kJournalsAreDropped) broken->clear_journal();
    if (setup_.sabotage == Sabotage::kLastSavesAreEmpty && save->last()) broken->clear_images();
    save = broken;
  }
  Tell(&Witness::OnSaveSent, *save);
  return save;
}

bool CheckedCluster::DropsLoads() const { return setup_.sabotage == Sabotage::kLoadsAreDropped; }

bool CheckedCluster::HoldsBack(const WorkerProcess& worker) const {
  return setup_.sabotage == Sabotage::kTicksWaitForTheOrchestrator && !worker.is_attached();
}

bool CheckedCluster::IsProbeRefused(const Process& from, const Process& to) const {
  return setup_.sabotage == Sabotage::kProbesAlwaysFail || Cluster::IsProbeRefused(from, to);
}

}  // namespace tessera::sim
