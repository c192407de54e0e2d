// The fixture for tests of faults: the trial game, one process at a time.
#pragma once

#include <csignal>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/process/exit_code.h"
#include "tests/e2e/harness/http.h"
#include "tests/e2e/harness/mesh_test.h"
#include "tests/unit/sql/test_stores.h"

namespace tessera::e2e {

class FaultTest : public MeshTest {
 protected:
  FaultTest() {
    Unset("game.travellers");
    UseTrialGame();
  }

  void UseNewStore(store::Engine engine) { UseStore(store::NewStoreUrl(engine)); }

  // Starts workers named from w1 on, and notes the world's entities.
  void StartWorkers(int count) {
    for (int i = 1; i <= count; ++i) workers_.push_back(&StartWorker(absl::StrCat("w", i)));
    AwaitSettled(count);
    ids_ = SavedIds();
    ASSERT_THAT(ids_, testing::Not(testing::IsEmpty()));
  }

  Process& StartMesh(int workers) {
    Process& orchestrator = StartOrchestrator(workers);
    StartWorkers(workers);
    return orchestrator;
  }

  Process& worker(int number) { return *workers_.at(number - 1); }

  void ExpectSameEntities() {
    EXPECT_TRUE(LiveIds() == ids_);
    EXPECT_TRUE(SavedIds() == ids_);
  }

  // The workers that were started first are still the mesh's, and they save.
  void ExpectNobodyEvicted() {
    AwaitSettled(static_cast<int>(workers_.size()));
    ExpectSameEntities();
    for (Process* process : workers_) EXPECT_FALSE(process->HasExited());
  }

  double Metric(const std::string& sample) { return Scrape(file().http_address).at(sample); }
  double Fences(const std::string& cause) {
    return Metric(absl::StrCat("tessera_fences_total{cause=\"", cause, "\"}"));
  }

  static void AwaitReadiness(const std::string& address, long status) {
    Await(absl::StrCat("/readyz to give ", status),
          [&] { return Get(address, "/readyz").status == status; });
  }

  // For what must not happen within a timeout. The worker's own ticks tell the time.
  static void AwaitTicking(const v1::WorkerState& worker, double seconds) {
    constexpr double kTicksPerSecond = 60;
    const auto ticks = [&] {
      return Scrape(worker.http_address()).at("tessera_tick_duration_seconds_count");
    };
    const double enough = ticks() + seconds * kTicksPerSecond;
    Await(worker.id() + " to tick", [&] { return ticks() >= enough; });
  }

  Ids ids_;

 private:
  std::vector<Process*> workers_;
};

// Instantiated in store_test.cc.
class EitherStoreTest : public FaultTest, public testing::WithParamInterface<store::Engine> {
 protected:
  EitherStoreTest() { UseNewStore(GetParam()); }
};

}  // namespace tessera::e2e
