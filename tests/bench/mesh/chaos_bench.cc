// Random kills and pauses of workers and orchestrators, on each store, at default settings.

#include <iostream>

#include "absl/strings/str_format.h"
#include "tests/bench/mesh/figures.h"
#include "tests/e2e/harness/chaos.h"

namespace tessera::bench {
namespace {

constexpr int kWalkers = 50000;

void Run(store::Engine engine, e2e::ChaosOptions options) {
  const bool postgres = engine == store::Engine::kPostgres;
  options.orchestrators = postgres ? 2 : 1;
  WithTrialMesh(kWalkers, [&](e2e::Mesh& mesh) {
    if (postgres) mesh.UseStore(DurablePostgres().NewDatabase());
    const Instant began = std::chrono::steady_clock::now();
    const e2e::ChaosReport report = e2e::RunChaos(mesh, options);
    std::cout << absl::StreamFormat(
                     "%s, seed %d, %.0f s: the same %d ids, each once, live and saved\n"
                     "  workers:       %d kills, %d pauses; %d woke up fenced\n"
                     "  orchestrators: %d kills, %d pauses; %d woke up deposed\n",
                     postgres ? "PostgreSQL" : "SQLite", options.seed,
                     ToSeconds(std::chrono::steady_clock::now() - began), report.entities,
                     report.worker_kills, report.worker_pauses, report.fenced,
                     report.orchestrator_kills, report.orchestrator_pauses, report.deposed)
              << std::flush;
  });
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int seed = 1;
  int faults = 100;
  return tessera::bench::Main(argc, argv, {{"SEED", seed}, {"FAULTS", faults}}, [&] {
    for (const tessera::store::Engine engine : tessera::store::kEngines) {
      tessera::bench::Run(engine, {.seed = static_cast<std::uint64_t>(seed), .faults = faults});
    }
  });
}
