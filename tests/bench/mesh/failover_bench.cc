// How long a standby takes to lead every worker after the leader is killed, paused or cut off, and
// whether the workers miss a tick meanwhile.

#include <csignal>
#include <iostream>
#include <optional>
#include <thread>

#include "absl/strings/str_cat.h"
#include "orchestrator/store/sql/postgres_session.h"
#include "tests/bench/mesh/figures.h"
#include "tests/bench/mesh/measure.h"
#include "tests/e2e/harness/must.h"
#include "tests/e2e/harness/proxy.h"

namespace tessera::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kWorkers = 3;
constexpr int kWalkers = 50000;
constexpr int kHeavyWalkers = 250000;
// For what the leader had already sent to reach the server.
constexpr Duration kCatchTime = std::chrono::milliseconds(10);

constexpr const char* kOpenSaves =
    "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database()"
    " AND backend_xid IS NOT NULL AND query LIKE 'INSERT INTO blobs%'";

enum class Fault : std::uint8_t { kKill, kPause, kPartition, kStorePartition };

struct Case {
  const char* name;
  Fault fault;
  bool mid_transaction = false;
};

constexpr Case kCases[] = {
    {"kill -9", Fault::kKill},
    {"SIGSTOP", Fault::kPause},
    {"partition", Fault::kPartition},
    {"partition from the store alone", Fault::kStorePartition},
    {"kill -9 in mid-transaction", Fault::kKill, true},
    {"SIGSTOP in mid-transaction", Fault::kPause, true},
    {"partition in mid-transaction", Fault::kPartition, true},
};

// A leader whose every connection goes through a proxy, a standby, and workers that know of both.
class Trial {
 public:
  explicit Trial(e2e::Mesh& mesh) : mesh_(mesh) {
    mesh.UseStore(to_store_.Through(url_));
    leader_ = &mesh.StartOrchestrator(kWorkers);
    from_workers_.emplace(mesh.file().grpc_address);
    mesh.UseStore(url_);
    const std::string standby = e2e::ListenersOf(mesh.LaunchOrchestrator(kWorkers)).grpc;
    mesh.UseOrchestrators({from_workers_->address(), standby});
    for (int i = 1; i <= kWorkers; ++i) mesh.StartWorker(absl::StrCat("w", i));
    before_ = mesh.AwaitSettled(kWorkers);
    mesh.AwaitSaves(2);
    mesh.UseOrchestrators({standby});
  }

  // Leaves the leader stopped within a save's transaction, so that the fault is sure to meet one.
  void CatchInTransaction() const {
    store::PostgresSession session(url_, std::chrono::seconds(10));
    e2e::Must(session.Connect());
    for (const Instant give_up = Clock::now() + e2e::kPatience; Clock::now() < give_up;) {
      if (e2e::Must(session.RunForInteger(kOpenSaves)) == 0) continue;
      leader_->Signal(SIGSTOP);
      std::this_thread::sleep_for(kCatchTime);
      if (e2e::Must(session.RunForInteger(kOpenSaves)) > 0) return;
      leader_->Signal(SIGCONT);
    }
    throw std::runtime_error("no save was caught in progress");
  }

  // Until the standby leads, and every worker has come to it and confirmed its leases.
  double TimeFailover(Fault fault, bool mid_transaction) {
    if (mid_transaction) CatchInTransaction();
    const Instant began = Clock::now() - (mid_transaction ? kCatchTime : Duration::zero());
    if (fault == Fault::kKill) leader_->Signal(SIGKILL);
    if (fault == Fault::kPause) leader_->Signal(SIGSTOP);
    to_store_.SetSilent(fault == Fault::kPartition || fault == Fault::kStorePartition);
    from_workers_->SetSilent(fault == Fault::kPartition);
    if (fault != Fault::kPause) leader_->Signal(SIGCONT);
    mesh_.AwaitSettled(kWorkers);
    const double seconds = ToSeconds(Clock::now() - began);
    mesh_.AwaitSaves(1);
    return seconds;
  }

  double TicksSkipped() const {
    double skipped = 0;
    for (const v1::WorkerState& worker : before_.workers()) {
      skipped += ValueOf(e2e::Scrape(worker.http_address()), "tessera_ticks_skipped_total");
    }
    return skipped;
  }

 private:
  e2e::Mesh& mesh_;
  const std::string url_ = DurablePostgres().NewDatabase();
  e2e::Proxy to_store_{store::PostgresServer::SocketIn(DurablePostgres().folder())};
  std::optional<e2e::Proxy> from_workers_;
  e2e::Process* leader_ = nullptr;
  e2e::State before_;
};

void Measure(const Case& chosen, int trials, Figures& figures) {
  std::vector<double> seconds;
  std::vector<double> ticks_skipped;
  for (int number = 0; number < trials; ++number) {
    WithTrialMesh(chosen.mid_transaction ? kHeavyWalkers : kWalkers, [&](e2e::Mesh& mesh) {
      Trial trial(mesh);
      const double skipped_before = trial.TicksSkipped();
      // So that trials meet every part of the second between two saves.
      std::this_thread::sleep_for(FromSeconds(static_cast<double>(number) / trials));
      seconds.push_back(trial.TimeFailover(chosen.fault, chosen.mid_transaction));
      ticks_skipped.push_back(trial.TicksSkipped() - skipped_before);
    });
  }
  figures.Add(absl::StrCat("New leader after ", chosen.name), seconds, "s", 3);
  figures.Add("  ticks that workers missed", ticks_skipped, "ticks", 0);
}

void Run(int trials) {
  Figures figures;
  for (const Case& chosen : kCases) Measure(chosen, trials, figures);
  std::cout << kWorkers << " workers and " << kWalkers << " entities, or " << kHeavyWalkers
            << " for a fault in mid-transaction.\n\n"
            << figures.Text();
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int trials = 3;
  return tessera::bench::Main(argc, argv, {{"TRIALS", trials}},
                              [&] { tessera::bench::Run(trials); });
}
