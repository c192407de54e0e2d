// A whole mesh in one thread: the production cores and store, on a fake clock, network and disk.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/leases/operator_actions.h"
#include "orchestrator/store/export.h"
#include "testing/cluster/client_process.h"
#include "testing/cluster/disk.h"
#include "testing/cluster/gateway_process.h"
#include "testing/cluster/orchestrator_process.h"
#include "testing/cluster/worker_process.h"

namespace tessera::sim {

struct ClusterOptions {
  std::uint64_t seed = 1;
  Pace pace = Pace::kLifelike;
  // Workers know a second orchestrator's address.
  bool standby = false;
  std::size_t max_unsaved_handovers = 1'000'000;
};

// A subclass supplies the game, and is the supervisor: no process is started again unless it says.
class Cluster {
 public:
  // `config` comes from ParseWorldFile. Nothing runs until Start.
  Cluster(const ClusterOptions& options, v1::WorldConfig config);
  virtual ~Cluster() = default;

  // Starts the orchestrators, and workers named w1, w2 and so on.
  void Start(int workers);
  // The same with these names. Any earlier processes have ended.
  void Start(const std::vector<std::string>& workers);
  // Lets time pass. With no length, runs what is due now.
  void Run(Duration length);
  // Every container is simulated, nothing is moving, and every process is in good standing.
  bool IsSteady();

  WorkerProcess& StartWorker(std::string name, double capacity = 1);
  // In order of starting.
  std::vector<WorkerProcess*> LiveWorkers() const;
  const std::vector<std::unique_ptr<WorkerProcess>>& all_workers() const { return workers_; }
  WorkerProcess& WorkerAt(const std::string& address);
  // The ids of the containers that some live worker has open, each once, in order of key.
  std::vector<std::string> OpenContainers();

  GatewayProcess& StartGateway(std::string name);
  // In order of starting.
  std::vector<GatewayProcess*> LiveGateways() const;
  ClientProcess& StartClient(const std::string& character, const testing::ClientOptions& options);
  const std::vector<std::unique_ptr<ClientProcess>>& all_clients() const { return clients_; }

  // In the place of one that has ended, or of none.
  void StartOrchestrator(std::size_t address);
  std::size_t AddressOf(const OrchestratorProcess& orchestrator) const;
  OrchestratorProcess& leader() { return *addresses_[leader_]; }
  // What a worker reaches on its nth attempt.
  OrchestratorProcess& OrchestratorAt(std::size_t attempt);
  // The standby takes the lead. The old leader lingers for a time, unaware.
  void FailOver(Duration linger);
  // For orchestrators that take the lead from now on.
  void Configure(v1::WorldConfig config);

  // As an operator. The outcome is empty until the reply comes, if it ever does.
  template <typename Response, typename Request>
  std::shared_ptr<std::optional<absl::StatusOr<Response>>> Ask(const Request& request) {
    const auto outcome = std::make_shared<std::optional<absl::StatusOr<Response>>>();
    leader().Run([to = &leader(), request, outcome] {
      Act(*to->core(), request, to->Now(),
          [outcome](absl::StatusOr<Response> result) { *outcome = std::move(result); });
    });
    return outcome;
  }

  // Has the leader send a command to the store, whatever comes of it.
  void Commit(const store::Command& command) {
    leader().Run(
        [to = &leader(), command] { to->core()->Commit({command}, [](const absl::Status&) {}); });
  }

  // The store's real contents, whatever trouble its connections are in.
  absl::Status VisitSaved(store::SavedEntityVisitor visit);

  const ClusterOptions& options() const { return options_; }
  std::size_t expected_workers() const { return expected_workers_; }
  const v1::WorldConfig& config() const { return config_; }
  // Of the world file: it lacks the runtime containers, which the leader's has.
  const Geometry& geometry() const { return geometry_; }
  Timeline& timeline() { return timeline_; }
  Network& network() { return network_; }
  Disk& disk() { return disk_; }

  // Added to the time that each save and load takes.
  Duration extra_store_time{};

  // What the processes call. `part` names what is wrong.
  virtual Game MakeGame(WorkerProcess& worker) = 0;
  virtual void Fail(std::string part, std::string message) = 0;
  virtual void OnWorkerEnded(WorkerProcess& worker) = 0;
  virtual void OnGatewayEnded(const GatewayProcess& /*gateway*/) {}
  virtual void OnOrchestratorEnded(const OrchestratorProcess& /*orchestrator*/) {}
  virtual void OnWorldStopped(OrchestratorProcess& /*orchestrator*/) {}

  // Where a subclass can watch, or interfere.
  virtual void OnUpdate(const v1::Update& /*update*/) {}
  // Returns what is to be sent.
  virtual std::shared_ptr<const v1::SaveRequest> OnSave(
      std::shared_ptr<const v1::SaveRequest> save) {
    return save;
  }
  virtual bool DropsLoads() const { return false; }
  virtual bool HoldsBack(const WorkerProcess& /*worker*/) const { return false; }
  virtual bool IsProbeRefused(const Process& from, const Process& to) const {
    return network_.Refuses(from, to);
  }

 private:
  const ClusterOptions options_;
  v1::WorldConfig config_;
  Geometry geometry_;
  Timeline timeline_;
  Network network_;
  Disk disk_;
  // The dead stay, so that nothing points at freed memory.
  std::vector<std::unique_ptr<OrchestratorProcess>> orchestrators_;
  std::vector<std::unique_ptr<WorkerProcess>> workers_;
  std::vector<std::unique_ptr<GatewayProcess>> gateways_;
  std::vector<std::unique_ptr<ClientProcess>> clients_;
  std::array<OrchestratorProcess*, 2> addresses_{};
  std::size_t leader_ = 0;
  std::size_t expected_workers_ = 0;
};

}  // namespace tessera::sim
