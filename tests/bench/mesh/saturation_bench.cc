// Counts false failovers while other work keeps every core busy.

#include <iostream>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/bench/mesh/figures.h"

namespace tessera::bench {
namespace {

constexpr int kWorkers = 3;
constexpr int kWalkers = 50000;

// Logs outlast a deposed leader, as its metrics do not.
double CountInLogs(const std::vector<e2e::Process*>& processes, const std::string& message) {
  double count = 0;
  for (const e2e::Process* process : processes) {
    for (const std::string& line : e2e::Lines(process->Errors())) {
      if (absl::StrContains(line, message)) ++count;
    }
  }
  return count;
}

void Saturate(unsigned threads, Duration length) {
  std::vector<std::jthread> spinners;
  spinners.reserve(threads);
  for (unsigned i = 0; i < threads; ++i) {
    spinners.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  std::this_thread::sleep_for(length);
}

void Run(e2e::Mesh& mesh, Duration length, unsigned threads) {
  mesh.UseStore(DurablePostgres().NewDatabase());
  const std::vector orchestrators = {&mesh.StartOrchestrator(kWorkers),
                                     &mesh.LaunchOrchestrator(kWorkers)};
  mesh.UseOrchestrators(
      {e2e::ListenersOf(*orchestrators[0]).grpc, e2e::ListenersOf(*orchestrators[1]).grpc});
  std::vector<e2e::Process*> workers;
  for (int i = 1; i <= kWorkers; ++i) workers.push_back(&mesh.StartWorker(absl::StrCat("w", i)));
  mesh.AwaitSettled(kWorkers);

  Saturate(threads, length);

  const auto ended = std::ranges::count_if(workers, &e2e::Process::HasExited);
  Figures figures;
  figures.Add("Workers fenced", {CountInLogs(orchestrators, "fenced a worker")}, "", 0);
  figures.Add("Workers that ended", {static_cast<double>(ended)}, "", 0);
  figures.Add("Changes of leader", {CountInLogs(orchestrators, "took the lead") - 1}, "", 0);
  figures.Add("Control streams reopened", {CountInLogs(workers, "attached to") - kWorkers}, "");
  std::cout << ToSeconds(length) << " s beside " << threads
            << " busy threads: PostgreSQL, a standby, " << kWorkers << " workers and " << kWalkers
            << " entities.\n\n"
            << figures.Text();
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  namespace bench = tessera::bench;
  int seconds = 20;
  int threads = 2 * static_cast<int>(std::thread::hardware_concurrency());
  return bench::Main(argc, argv, {{"SECONDS", seconds}, {"BUSY_THREADS", threads}}, [&] {
    bench::WithTrialMesh(bench::kWalkers, [&](tessera::e2e::Mesh& mesh) {
      bench::Run(mesh, std::chrono::seconds(seconds), threads);
    });
  });
}
