#include "testing/cluster/cluster.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tessera::sim {

Cluster::Cluster(const ClusterOptions& options, v1::WorldConfig config)
    : options_(options),
      config_(std::move(config)),
      geometry_(Geometry::Create(config_.world().geometry()).value()),
      timeline_(options.seed, options.pace),
      network_(timeline_),
      disk_(timeline_) {}

void Cluster::Start(int workers) {
  std::vector<std::string> names;
  for (int number = 1; number <= workers; ++number) names.push_back("w" + std::to_string(number));
  Start(names);
}

void Cluster::Start(const std::vector<std::string>& workers) {
  expected_workers_ = workers.size();
  StartOrchestrator(0);
  if (options_.standby) StartOrchestrator(1);
  for (const std::string& name : workers) StartWorker(name);
}

void Cluster::Run(Duration length) {
  for (const std::unique_ptr<ClientProcess>& client : clients_) client->Flush();
  if (!timeline_.RunUntil(timeline_.now() + length)) {
    Fail("mesh", "its processes keep each other busy without end");
  }
}

bool Cluster::IsSteady() {
  if (!leader().is_alive() || leader().is_paused()) return false;
  const orchestrator::Core& core = *leader().core();
  const store::Ledger& ledger = core.mesh().ledger();
  const std::vector<WorkerProcess*> workers = LiveWorkers();
  const auto in_good_standing = [&](const WorkerProcess* worker) {
    return !worker->is_paused() && core.mesh().IsAccepting(worker->id());
  };
  return std::ranges::all_of(workers, in_good_standing) &&
         workers.size() == ledger.workers().size() && core.IsAdopted() && ledger.world().seeded() &&
         core.scheduler().IsAllSimulated() && core.mesh().moves().in_progress().empty();
}

WorkerProcess& Cluster::StartWorker(std::string name, double capacity) {
  return *workers_.emplace_back(std::make_unique<WorkerProcess>(
      *this, std::move(name), std::to_string(workers_.size()), capacity));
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

std::vector<std::string> Cluster::OpenContainers() {
  std::set<ContainerKey> open;
  for (const WorkerProcess* worker : LiveWorkers()) {
    for (const ContainerKey container : worker->OpenContainers()) open.insert(container);
  }
  std::vector<std::string> ids;
  for (const ContainerKey container : open) {
    // A worker may still be running an earlier world file.
    const bool is_gone =
        TypeOf(container) == ContainerType::kAuthored && Raw(container) >= geometry_.size();
    if (!is_gone) ids.push_back(geometry_.IdOf(container));
  }
  return ids;
}

GatewayProcess& Cluster::StartGateway(std::string name) {
  return *gateways_.emplace_back(std::make_unique<GatewayProcess>(*this, std::move(name)));
}

std::vector<GatewayProcess*> Cluster::LiveGateways() const {
  std::vector<GatewayProcess*> live;
  for (const std::unique_ptr<GatewayProcess>& gateway : gateways_) {
    if (gateway->is_alive()) live.push_back(gateway.get());
  }
  return live;
}

ClientProcess& Cluster::StartClient(const std::string& character,
                                    const testing::ClientOptions& options) {
  return *clients_.emplace_back(std::make_unique<ClientProcess>(*this, character, options));
}

void Cluster::StartOrchestrator(std::size_t address) {
  addresses_[address] =
      orchestrators_.emplace_back(std::make_unique<OrchestratorProcess>(*this, "orchestrator"))
          .get();
  if (address == leader_) leader().Lead();
}

std::size_t Cluster::AddressOf(const OrchestratorProcess& orchestrator) const {
  return addresses_[0] == &orchestrator ? 0 : 1;
}

OrchestratorProcess& Cluster::OrchestratorAt(std::size_t attempt) {
  return *addresses_[options_.standby ? attempt % 2 : 0];
}

void Cluster::FailOver(Duration linger) {
  if (!options_.standby) return;
  OrchestratorProcess& standby = *addresses_[1 - leader_];
  if (!standby.is_alive() || standby.core() != nullptr) return;
  timeline_.After(linger, [deposed = &leader()] { deposed->Kill(); });
  leader_ = 1 - leader_;
  standby.Lead();
}

void Cluster::Configure(v1::WorldConfig config) {
  config_ = std::move(config);
  geometry_ = Geometry::Create(config_.world().geometry()).value();
}

absl::Status Cluster::VisitSaved(store::SavedEntityVisitor visit) {
  return disk_.truth().Read([&] { return store::VisitSavedEntities(disk_.truth(), visit); });
}

}  // namespace tessera::sim
