// One worker carries 250,000 moving travellers with saves on: prints each figure by its target.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/table.h"
#include "tessera/vec3.h"
#include "tests/bench/mesh/measure.h"
#include "tests/e2e/harness/mesh.h"
#include "tests/e2e/harness/must.h"

namespace tessera::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kTravellers = 250000;
constexpr int kWarmUpSaves = 3;
constexpr Duration kMeasuredTime = std::chrono::seconds(20);
// Sampling costs the processes CPU time, which counts against them. The period shares no beat with
// the saves, so that samples meet every part of one.
constexpr Duration kSamplePeriod = std::chrono::milliseconds(47);

constexpr const char* kTickHistogram = "tessera_tick_duration_seconds";
constexpr const char* kLedgerHistogram = "tessera_ledger_write_duration_seconds";

struct Readings {
  Interval worker;
  Interval orchestrator;
  double seconds = 0;
  double worker_cpu_seconds = 0;
  double orchestrator_cpu_seconds = 0;
  double worker_megabytes = 0;
  double oldest_save_seconds = 0;
  std::vector<double> hold_ms;
};

// The mean time to add a velocity to each of as many positions, and nothing else.
double BareLoopMs() {
  constexpr int kTicks = 600;
  constexpr double kTickSeconds = 1.0 / 60;
  std::vector<Vec3> positions(kTravellers);
  std::vector<Vec3> velocities(kTravellers, Vec3{1, 0, 2});
  benchmark::DoNotOptimize(positions.data());
  benchmark::DoNotOptimize(velocities.data());
  const Instant start = Clock::now();
  for (int tick = 0; tick < kTicks; ++tick) {
    for (int row = 0; row < kTravellers; ++row) positions[row] += velocities[row] * kTickSeconds;
    benchmark::ClobberMemory();
  }
  return ToMilliseconds(Clock::now() - start) / kTicks;
}

Readings Measure(e2e::Mesh& mesh) {
  const e2e::State state = mesh.GetState();
  const v1::WorkerState worker = e2e::WorkerIn(state, "w1");
  if (worker.entities() < kTravellers) throw std::runtime_error("the worker lacks travellers");
  const auto worker_pid = static_cast<pid_t>(worker.pid());
  const MeshFile orchestrator = mesh.file();
  const auto orchestrator_pid = static_cast<pid_t>(orchestrator.pid);
  cli::MeshClient admin = mesh.client();
  e2e::Must(admin.GetState());  // Connects, so that no timed call has to.

  const e2e::Metrics worker_before = e2e::Scrape(worker.http_address());
  const e2e::Metrics orchestrator_before = e2e::Scrape(orchestrator.http_address);
  const double worker_cpu_before = CpuSeconds(worker_pid);
  const double orchestrator_cpu_before = CpuSeconds(orchestrator_pid);
  const Instant start = Clock::now();

  double oldest_save_seconds = 0;
  std::vector<double> hold_ms;
  for (Instant next = start; next < start + kMeasuredTime; next += kSamplePeriod) {
    std::this_thread::sleep_until(next);
    const double age = ValueOf(e2e::Scrape(worker.http_address()), "tessera_save_age_seconds");
    oldest_save_seconds = std::max(oldest_save_seconds, age);

    // A hold is answered once it is durable, by the same lane as a lease write.
    const Instant asked = Clock::now();
    e2e::Must(admin.Hold(state.leases(0).container(), 1));
    hold_ms.push_back(ToMilliseconds(Clock::now() - asked));
  }
  return {
      .worker = {worker_before, e2e::Scrape(worker.http_address())},
      .orchestrator = {orchestrator_before, e2e::Scrape(orchestrator.http_address)},
      .seconds = ToSeconds(Clock::now() - start),
      .worker_cpu_seconds = CpuSeconds(worker_pid) - worker_cpu_before,
      .orchestrator_cpu_seconds = CpuSeconds(orchestrator_pid) - orchestrator_cpu_before,
      .worker_megabytes = PeakMegabytes(worker_pid),
      .oldest_save_seconds = oldest_save_seconds,
      .hold_ms = std::move(hold_ms),
  };
}

std::string Report(const Readings& readings, double bare_loop_ms) {
  constexpr auto kRight = cli::Table::Align::kRight;
  cli::Table table({{"FIGURE"}, {"MEASURED", kRight}, {"AT MOST", kRight}, {"UNIT"}, {""}});
  const auto add = [&](const char* figure, double value, const char* unit,
                       std::optional<double> target = std::nullopt) {
    std::vector<std::string> row = {figure, absl::StrFormat("%.2f", value), "", unit};
    if (target) {
      row[2] = absl::StrCat(*target);
      row.emplace_back(value <= *target ? "met" : "MISSED");
    }
    table.AddRow(std::move(row));
  };
  const Interval& worker = readings.worker;
  const double tick_ms = worker.Mean(kTickHistogram) * 1000;
  const double percent = 100 / readings.seconds;

  add("Tick, mean", tick_ms, "ms", 2.5);
  add("Tick, p99 (bucket edge)", worker.QuantileBound(kTickHistogram, 0.99) * 1000, "ms", 8);
  add("Tick rate", worker.Increase(absl::StrCat(kTickHistogram, "_count")) / readings.seconds,
      "Hz");
  add("Ticks skipped", worker.Increase("tessera_ticks_skipped_total"), "");
  add("Tick per traveller", tick_ms * 1e6 / kTravellers, "ns");
  add("Bare loop per traveller", bare_loop_ms * 1e6 / kTravellers, "ns");
  add("Tick over bare loop", tick_ms / bare_loop_ms, "times");
  add("Worker peak memory", readings.worker_megabytes, "MB", 256);
  add("Worker CPU", readings.worker_cpu_seconds * percent, "% of a core", 30);
  add("Orchestrator CPU", readings.orchestrator_cpu_seconds * percent, "% of a core", 15);
  add("Save age, worst sample", readings.oldest_save_seconds, "s", 1.5);
  add("Lease write, worst (bucket edge)",
      readings.orchestrator.QuantileBound(kLedgerHistogram, 1) * 1000, "ms", 20);
  add("Hold call, median", Quantile(readings.hold_ms, 0.5), "ms");
  add("Hold call, p99", Quantile(readings.hold_ms, 0.99), "ms");
  add("Hold call, worst", Quantile(readings.hold_ms, 1), "ms", 20);
  return absl::StrFormat("%d travellers on one worker, over %.1f s and %d samples\n\n%s",
                         kTravellers, readings.seconds, readings.hold_ms.size(), table.Text());
}

void Run(e2e::Mesh& mesh) {
  mesh.Set("game.travellers", absl::StrCat(kTravellers));
  mesh.Set("game.avoidance", "false");
  mesh.Up(1);
  mesh.AwaitSaves(kWarmUpSaves);
  const Readings readings = Measure(mesh);
  mesh.Tessera({"stop"});
  std::cout << Report(readings, BareLoopMs());
}

}  // namespace
}  // namespace tessera::bench

int main() {
  tessera::e2e::Mesh mesh;
  try {
    tessera::bench::Run(mesh);
  } catch (const std::exception& error) {
    std::cerr << mesh.sandbox().Transcripts() << "mesh_bench: " << error.what() << "\n";
    return 1;
  }
}
