// A simulated mesh with its workload, its supervisor and its checkers.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "testing/cluster/cluster.h"
#include "tests/sim/setup.h"
#include "tests/sim/witness.h"

namespace tessera::sim {

struct Failure {
  std::string checker;
  std::string message;
  Duration time{};
};

class CheckedCluster final : public Cluster {
 public:
  explicit CheckedCluster(Setup setup);
  ~CheckedCluster() override;

  // These return early once a checker has failed. RunUntil returns whether the condition came true.
  void RunFor(Duration length);
  bool RunUntil(absl::FunctionRef<bool()> condition, Duration limit = std::chrono::seconds(60));
  // It is steady, and the store is well.
  bool IsSettled();
  // Gives the mesh time to settle, has the checkers look, and stops the world.
  void Conclude();

  const std::optional<Failure>& failure() const { return failure_; }
  void Fail(std::string checker, std::string message) override;

  // Null if no living worker has the container open.
  WorkerProcess* OwnerOf(ContainerKey container);

  // Restarts the orchestrator with these overrides added to the world file.
  void Reconfigure(const std::vector<std::string>& overrides);

  template <typename... Parameters, typename... Arguments>
  void Tell(void (Witness::*event)(Parameters...), const Arguments&... arguments) {
    for (const std::unique_ptr<Witness>& witness : witnesses_) ((*witness).*event)(arguments...);
  }

  const Setup& setup() const { return setup_; }
  const Workload& workload() const { return *setup_.workload; }
  const Stored& stored() const { return stored_; }

  // Its game code brings down any worker that ticks it.
  std::string poisoned_container;
  // Its prepare hook never signals.
  std::string unpreparable_container;
  // How long the supervisor takes to start a new orchestrator.
  Duration orchestrator_downtime = std::chrono::milliseconds(300);

 private:
  Game MakeGame(WorkerProcess& worker) override;
  void OnWorkerEnded(WorkerProcess& worker) override;
  void OnOrchestratorEnded(const OrchestratorProcess& orchestrator) override;
  void OnWorldStopped(OrchestratorProcess& orchestrator) override;
  void OnUpdate(const v1::Update& update) override { Tell(&Witness::OnUpdate, update); }

  // These do the sabotage.
  std::shared_ptr<const v1::SaveRequest> OnSave(
      std::shared_ptr<const v1::SaveRequest> save) override;
  bool DropsLoads() const override;
  bool HoldsBack(const WorkerProcess& worker) const override;
  bool IsProbeRefused(const Process& from, const Process& to) const override;

  void OnCommit(bool touched_entities);
  absl::Status ReadEntities(Stored& stored);
  void Stop();

  Setup setup_;
  Stored stored_;
  std::vector<std::unique_ptr<Witness>> witnesses_;
  std::optional<Failure> failure_;
};

}  // namespace tessera::sim
