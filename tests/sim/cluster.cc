#include "tests/sim/cluster.h"

#include <algorithm>
#include <utility>

#include "common/config/world_file.h"
#include "orchestrator/store/export.h"
#include "orchestrator/store/records.h"
#include "tests/sim/checkers/checkers.h"
#include "tests/sim/game.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kInspectionPeriod = 100ms;

constexpr std::string_view kWorld = R"(
[world]
name = "simulated"
tick_hz = 20
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 10]
cells = [3, 1, 3]
[[container]]
id = "yard"
center = [15, 0, 10]
size = [5, 5, 5]
yaw = 30
[saves]
event_minutes = 0.05
[mesh]
hang_timeout_seconds = 4
prepare_timeout_seconds = 5
)";

absl::Status ReadEntities(store::Database& database, Stored& stored) {
  return store::VisitSavedEntities(
      database, [&](ContainerKey, const v1::EntityBlock& block, std::size_t row) {
        const EntityId id = IdAt(block, row);
        const auto walker = ColumnAt<Walker>(block.states(), row);
        if (!stored.ages.try_emplace(id, walker.age).second) stored.doubled.push_back(id);
        return absl::OkStatus();
      });
}

}  // namespace

Cluster::Cluster(Setup setup)
    : setup_(std::move(setup)),
      config_(ParseWorldFile(kWorld, "simulated.toml", setup_.overrides).value()),
      geometry_(Geometry::Create(config_.world().geometry()).value()),
      timeline_(setup_.seed),
      network_(timeline_),
      disk_(timeline_),
      witnesses_(MakeCheckers(*this)) {
  disk_.on_commit = [this](bool touched_entities) { OnCommit(touched_entities); };
  if (setup_.sabotage == Sabotage::kEpochsAreNotStored) disk_.ignored_statement = "INTO leases";
  if (setup_.sabotage == Sabotage::kEventsAreNotStored) disk_.ignored_statement = "INTO events";
  StartOrchestrator(0);
  if (setup_.standby) StartOrchestrator(1);
  for (int i = 1; i <= setup_.workers; ++i) StartWorker("w" + std::to_string(i));
}

void Cluster::Fail(std::string checker, std::string message) {
  if (!setup_.only_checker.empty() && checker != setup_.only_checker) return;
  if (!failure_) failure_ = {std::move(checker), std::move(message), timeline_.now()};
}

void Cluster::OnCommit(bool touched_entities) {
  Stored now;
  if (!touched_entities) now.ages = stored_.ages;
  const absl::Status status = disk_.truth().Read([&] {
    TESSERA_ASSIGN_OR_RETURN(const v1::LedgerChange ledger, store::ReadLedger(disk_.truth()));
    now.ledger.Apply(ledger);
    return touched_entities ? ReadEntities(disk_.truth(), now) : absl::OkStatus();
  });
  if (!status.ok()) Fail("store", MessageOf(status));
  const Stored before = std::exchange(stored_, std::move(now));
  Tell(&Witness::OnCommit, before, stored_);
}

bool Cluster::RunUntil(absl::FunctionRef<bool()> condition, Duration limit) {
  // Fine steps, so that a scenario can act in the middle of a move.
  constexpr Duration kStep = 5ms;
  for (const Duration end = timeline_.now() + limit; !failure_ && timeline_.now() < end;) {
    if (condition()) return true;
    timeline_.RunUntil(timeline_.now() + kStep);
    if (timeline_.now() % kInspectionPeriod == 0s) Tell(&Witness::OnInspection);
  }
  return false;
}

void Cluster::RunFor(Duration length) {
  RunUntil([] { return false; }, length);
}

bool Cluster::IsSettled() {
  if (!leader().is_alive() || leader().is_paused()) return false;
  const orchestrator::Core& core = *leader().core();
  const std::vector<WorkerProcess*> workers = LiveWorkers();
  const auto in_good_standing = [&](const WorkerProcess* worker) {
    return !worker->is_paused() && core.mesh().IsAccepting(worker->id());
  };
  return std::ranges::all_of(workers, in_good_standing) &&
         workers.size() == core.mesh().ledger().workers().size() && core.IsAdopted() &&
         core.scheduler().IsAllSimulated() && core.mesh().moves().in_progress().empty() &&
         core.store().WellFor(leader().Now()) > 0s;
}

void Cluster::Conclude() {
  // It must stay settled for longer than any timeout that may still be running.
  const Duration lasting = FromSeconds(config_.mesh().worker_timeout_seconds()) + 2s;
  std::uint64_t turnover = 0;
  Duration since = timeline_.now();
  const auto has_settled = [&] {
    const v1::WorldRecord& world = stored_.ledger.world();
    const std::uint64_t latest = world.fences() + world.last_worker();
    if (std::exchange(turnover, latest) != latest || !leader().is_alive()) since = timeline_.now();
    return timeline_.now() - since > lasting && IsSettled();
  };
  if (!RunUntil(has_settled)) Fail("settles", "the mesh did not settle within a minute");
  if (!failure_) Tell(&Witness::OnCalm);
  Stop();
}

void Cluster::Stop() {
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

WorkerProcess& Cluster::StartWorker(std::string name) {
  return *workers_.emplace_back(
      std::make_unique<WorkerProcess>(*this, std::move(name), std::to_string(workers_.size())));
}

WorkerProcess& Cluster::WorkerAt(const std::string& address) {
  return *workers_[std::stoul(address)];
}

std::vector<WorkerProcess*> Cluster::LiveWorkers() const {
  std::vector<WorkerProcess*> live;
  for (const std::unique_ptr<WorkerProcess>& worker : workers_) {
    if (worker->is_alive()) live.push_back(worker.get());
  }
  return live;
}

WorkerProcess* Cluster::OwnerOf(ContainerKey container) {
  for (WorkerProcess* worker : LiveWorkers()) {
    if (stored_.ledger.IsLiving(worker->id()) && worker->core()->holdings().IsOpen(container)) {
      return worker;
    }
  }
  return nullptr;
}

void Cluster::OnWorkerEnded(const WorkerProcess& worker) {
  timeline_.After(timeline_.Between(10ms, 3s), [this, name = worker.name()] {
    if (setup_.restart_workers) StartWorker(name);
  });
}

void Cluster::StartOrchestrator(std::size_t address) {
  addresses_[address] =
      orchestrators_.emplace_back(std::make_unique<OrchestratorProcess>(*this, "orchestrator"))
          .get();
  if (address == leader_) leader().Lead();
}

OrchestratorProcess& Cluster::OrchestratorAt(std::size_t attempt) {
  return *addresses_[setup_.standby ? attempt % 2 : 0];
}

void Cluster::OnOrchestratorEnded(const OrchestratorProcess& orchestrator) {
  const std::size_t address = addresses_[0] == &orchestrator ? 0 : 1;
  timeline_.After(orchestrator_downtime, [this, address] { StartOrchestrator(address); });
}

void Cluster::Reconfigure(const std::vector<std::string>& overrides) {
  std::vector<std::string> all = setup_.overrides;
  all.insert(all.end(), overrides.begin(), overrides.end());
  config_ = ParseWorldFile(kWorld, "simulated.toml", all).value();
  geometry_ = Geometry::Create(config_.world().geometry()).value();
  leader().Kill();
}

void Cluster::FailOver(Duration linger) {
  if (!setup_.standby) return;
  OrchestratorProcess& standby = *addresses_[1 - leader_];
  if (!standby.is_alive() || standby.core() != nullptr) return;
  timeline_.After(linger, [deposed = &leader()] { deposed->Kill(); });
  leader_ = 1 - leader_;
  standby.Lead();
}

}  // namespace tessera::sim
