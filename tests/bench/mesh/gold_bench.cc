// Kills of Caravans' workers while gold crosses between them, on each store, with a save a second.

#include <iostream>

#include "absl/strings/str_format.h"
#include "tests/bench/mesh/figures.h"
#include "tests/e2e/harness/gold_trial.h"

namespace tessera::bench {
namespace {

void Run(store::Engine engine, const e2e::GoldTrialOptions& options) {
  const bool postgres = engine == store::Engine::kPostgres;
  WithMesh([&](e2e::Mesh& mesh) {
    if (postgres) mesh.UseStore(DurablePostgres().NewDatabase());
    const Instant began = std::chrono::steady_clock::now();
    const e2e::GoldTrialReport report = e2e::RunGoldTrial(mesh, options);
    std::cout << absl::StreamFormat(
                     "%s, seed %d, %.0f s: %d kills, and %d gold in each of %d counts\n"
                     "  at least %d payments crossed between workers\n"
                     "  up to %d gold was in outboxes, and none at the end\n",
                     postgres ? "PostgreSQL" : "SQLite", options.seed,
                     ToSeconds(std::chrono::steady_clock::now() - began), options.kills,
                     report.gold, report.counts, report.payments_across_workers,
                     report.most_in_outboxes)
              << std::flush;
  });
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int seed = 1;
  int kills = 100;
  return tessera::bench::Main(argc, argv, {{"SEED", seed}, {"KILLS", kills}}, [&] {
    for (const tessera::store::Engine engine : tessera::store::kEngines) {
      tessera::bench::Run(engine, {.seed = static_cast<std::uint64_t>(seed), .kills = kills});
    }
  });
}
