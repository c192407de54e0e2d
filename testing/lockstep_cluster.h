// The cluster behind testing::Mesh: it moves a tick at a time, and throws what goes wrong.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "tessera/testing.h"
#include "testing/cluster/cluster.h"

namespace tessera::sim {

class LockstepCluster final : public Cluster {
 public:
  // Returns with the world running, at tick 0.
  LockstepCluster(testing::GameFactory make_game, const testing::MeshOptions& options);

  // Runs all that can happen without time passing.
  void ComeToRest();
  void Step();
  // `goal` completes "the mesh did not ...".
  void StepUntil(absl::FunctionRef<bool()> condition, const std::string& goal);
  void Settle();
  // With the same game, if `make_game` is empty.
  void Restart(testing::GameFactory make_game);
  std::string AddWorker();
  ClientProcess& Connect(const std::string& character, const testing::ClientOptions& options);

  // As an operator, waiting for the reply.
  template <typename Response, typename Message>
  absl::Status Request(const Message& request);

  orchestrator::Core& core() { return *leader().core(); }
  std::vector<std::string> WorkerNames() const;
  // These throw if there is no such thing.
  WorkerProcess& WorkerNamed(const std::string& name) const;
  GatewayProcess& GatewayNamed(const std::string& name) const;
  ContainerKey ContainerNamed(const std::string& id);

 private:
  Game MakeGame(WorkerProcess& /*worker*/) override { return make_game_(); }
  void Fail(std::string part, std::string message) override;
  void OnWorkerEnded(WorkerProcess& worker) override;
  void OnGatewayEnded(const GatewayProcess& gateway) override { StartGateway(gateway.name()); }

  void RunAndCheck(Duration length);
  void AwaitStart();
  std::optional<ContainerKey> UnpreparedContainer() const;
  [[noreturn]] void ThrowUnsettled(const std::string& goal);

  testing::GameFactory make_game_;
  const std::chrono::milliseconds prepare_patience_;
  int workers_named_;
  const int gateway_count_;
  // The first thing that went wrong. Nothing is thrown through the cores.
  std::optional<std::string> error_;
};

template <typename Response, typename Message>
absl::Status LockstepCluster::Request(const Message& request) {
  const auto outcome = Ask<Response>(request);
  ComeToRest();
  StepUntil([&] { return outcome->has_value(); }, "answer a request");
  return outcome->value_or(Response()).status();
}

}  // namespace tessera::sim
