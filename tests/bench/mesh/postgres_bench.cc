// How old the saves of 250,000 moving entities get on PostgreSQL.

#include <iostream>
#include <thread>

#include "tests/bench/mesh/figures.h"
#include "tests/bench/mesh/measure.h"

namespace tessera::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kWalkers = 250000;
// It shares no beat with the saves, so that samples meet every part of one.
constexpr Duration kSamplePeriod = std::chrono::milliseconds(23);

std::vector<double> SampleSaveAges(e2e::Mesh& mesh, int workers, Duration length) {
  mesh.UseStore(DurablePostgres().NewDatabase());
  mesh.Up(workers);
  const e2e::State state = mesh.AwaitSettled(workers);
  mesh.AwaitSaves(3);
  std::vector<double> ages;
  const Instant start = Clock::now();
  for (Instant next = start; next < start + length; next += kSamplePeriod) {
    std::this_thread::sleep_until(next);
    for (const v1::WorkerState& worker : state.workers()) {
      ages.push_back(ValueOf(e2e::Scrape(worker.http_address()), "tessera_save_age_seconds"));
    }
  }
  return ages;
}

void Run(Duration length) {
  Figures figures;
  for (const int workers : {1, 3}) {
    WithTrialMesh(kWalkers, [&](e2e::Mesh& mesh) {
      figures.Add(workers == 1 ? "Save age, one worker" : "Save age, three workers",
                  SampleSaveAges(mesh, workers, length), "s", 1.5);
    });
  }
  std::cout << kWalkers << " moving entities on PostgreSQL, for " << ToSeconds(length)
            << " s each.\n\n"
            << figures.Text();
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int seconds = 20;
  return tessera::bench::Main(argc, argv, {{"SECONDS", seconds}},
                              [&] { tessera::bench::Run(std::chrono::seconds(seconds)); });
}
