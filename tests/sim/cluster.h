// A whole simulated mesh in one thread, with its supervisor and its checkers.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/leases/operator_actions.h"
#include "tests/sim/fakes/disk.h"
#include "tests/sim/orchestrator_process.h"
#include "tests/sim/setup.h"
#include "tests/sim/witness.h"
#include "tests/sim/worker_process.h"

namespace tessera::sim {

struct Failure {
  std::string checker;
  std::string message;
  Duration time{};
};

class Cluster {
 public:
  explicit Cluster(Setup setup);

  // These return early once a checker has failed. RunUntil returns whether the condition came true.
  void RunFor(Duration length);
  bool RunUntil(absl::FunctionRef<bool()> condition, Duration limit = std::chrono::seconds(60));
  // Every container is simulated, nothing is moving, and every process is in good standing.
  bool IsSettled();
  // Gives the mesh time to settle, has the checkers look, and stops the world.
  void Conclude();

  const std::optional<Failure>& failure() const { return failure_; }
  void Fail(std::string checker, std::string message);

  WorkerProcess& StartWorker(std::string name);
  // In order of starting.
  std::vector<WorkerProcess*> LiveWorkers() const;
  const std::vector<std::unique_ptr<WorkerProcess>>& all_workers() const { return workers_; }
  WorkerProcess& WorkerAt(const std::string& address);
  // Null if no living worker has the container open.
  WorkerProcess* OwnerOf(ContainerKey container);

  OrchestratorProcess& leader() { return *addresses_[leader_]; }
  // What a worker reaches on its nth attempt.
  OrchestratorProcess& OrchestratorAt(std::size_t attempt);
  // The standby takes the lead. The old leader lingers for a time, unaware.
  void FailOver(Duration linger);

  // Restarts the orchestrator with these overrides added to the world file.
  void Reconfigure(const std::vector<std::string>& overrides);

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

  template <typename... Parameters, typename... Arguments>
  void Tell(void (Witness::*event)(Parameters...), const Arguments&... arguments) {
    for (const std::unique_ptr<Witness>& witness : witnesses_) ((*witness).*event)(arguments...);
  }

  void OnWorkerEnded(const WorkerProcess& worker);
  void OnOrchestratorEnded(const OrchestratorProcess& orchestrator);

  const Setup& setup() const { return setup_; }
  const v1::WorldConfig& config() const { return config_; }
  const Geometry& geometry() const { return geometry_; }
  const Stored& stored() const { return stored_; }
  Timeline& timeline() { return timeline_; }
  Network& network() { return network_; }
  Disk& disk() { return disk_; }

  // Its game code brings down any worker that ticks it.
  std::string poisoned_container;
  // Its prepare hook never signals.
  std::string unpreparable_container;
  // Added to the time that each save and load takes.
  Duration extra_store_time{};
  // How long the supervisor takes to start a new orchestrator.
  Duration orchestrator_downtime = std::chrono::milliseconds(300);

 private:
  void StartOrchestrator(std::size_t address);
  void OnCommit(bool touched_entities);
  void Stop();

  Setup setup_;
  v1::WorldConfig config_;
  Geometry geometry_;
  Timeline timeline_;
  Network network_;
  Disk disk_;
  Stored stored_;
  std::vector<std::unique_ptr<Witness>> witnesses_;
  std::optional<Failure> failure_;
  // The dead stay, so that nothing points at freed memory.
  std::vector<std::unique_ptr<OrchestratorProcess>> orchestrators_;
  std::vector<std::unique_ptr<WorkerProcess>> workers_;
  std::array<OrchestratorProcess*, 2> addresses_{};
  std::size_t leader_ = 0;
};

}  // namespace tessera::sim
