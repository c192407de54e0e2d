// The fixture for scripted stories. Every checker runs throughout, and each story ends with the
// mesh settling and the world stopping cleanly.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "orchestrator/leases/state.h"
#include "tests/sim/checked_cluster.h"

namespace tessera::sim {

using namespace std::chrono_literals;

class Scenario : public ::testing::Test {
 protected:
  // The balancer is off unless a story turns it on, so that only the story moves containers.
  void Start(sim::Setup setup) {
    setup.overrides.insert(setup.overrides.begin(), "planner.max_moves=0");
    cluster_ = std::make_unique<CheckedCluster>(std::move(setup));
    Settle();
    cluster().RunFor(2s);
  }

  void TearDown() override { Conclude(); }

  void Conclude() {
    if (core().HasStopped()) return;
    cluster().Conclude();
    if (const auto& failure = cluster().failure()) {
      ADD_FAILURE() << failure->checker << ": " << failure->message;
    }
  }

  CheckedCluster& cluster() { return *cluster_; }
  orchestrator::Core& core() { return *cluster().leader().core(); }
  const store::Ledger& ledger() { return cluster().stored().ledger; }
  v1::GetStateResponse State() { return DescribeState(core(), cluster().leader().Now()); }
  const orchestrator::MoveCounts& moves() { return core().mesh().moves().counts(); }

  // Returns how long it took.
  Duration Await(absl::FunctionRef<bool()> condition) {
    const Duration began = cluster().timeline().now();
    EXPECT_TRUE(cluster().RunUntil(condition));
    return cluster().timeline().now() - began;
  }

  Duration Settle() {
    return Await([&] { return cluster().IsSettled(); });
  }

  // The latest process of that name.
  WorkerProcess& Worker(const std::string& name) {
    WorkerProcess* latest = nullptr;
    for (const auto& worker : cluster().all_workers()) {
      if (worker->name() == name) latest = worker.get();
    }
    return *latest;
  }

  WorkerProcess* OwnerOf(const std::string& container) {
    return cluster().OwnerOf(cluster().geometry().Find(container).value_or(ContainerKey{}));
  }

  std::vector<std::string> ContainersOf(const std::string& worker) {
    std::vector<std::string> containers;
    const v1::GetStateResponse state = State();
    for (const v1::LeaseState& lease : state.leases()) {
      if (lease.worker() == worker) containers.push_back(lease.container());
    }
    return containers;
  }

  template <typename Response, typename Request>
  absl::StatusOr<Response> Ask(const Request& request) {
    const auto outcome = cluster().Ask<Response>(request);
    Await([&] { return outcome->has_value(); });
    return outcome->value_or(absl::DeadlineExceededError("no reply"));
  }

  absl::Status Move(const std::string& container, const std::string& worker) {
    v1::MoveRequest request;
    request.set_container(container);
    request.set_worker(worker);
    return Ask<v1::MoveResponse>(request).status();
  }

  absl::Status Hold(const std::string& container, double seconds) {
    v1::HoldRequest request;
    request.set_container(container);
    request.set_seconds(seconds);
    return Ask<v1::HoldResponse>(request).status();
  }

  absl::Status Release(const std::string& container) {
    v1::ReleaseRequest request;
    request.set_container(container);
    return Ask<v1::ReleaseResponse>(request).status();
  }

  std::uint64_t Handovers() {
    std::uint64_t received = 0;
    for (const WorkerProcess* worker : cluster().LiveWorkers()) {
      received += worker->core()->Stats().handovers.received;
    }
    return received;
  }

 private:
  std::unique_ptr<CheckedCluster> cluster_;
};

}  // namespace tessera::sim
