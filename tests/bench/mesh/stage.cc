#include "tests/bench/mesh/stage.h"

#include <algorithm>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tests/bench/mesh/figures.h"

namespace tessera::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kTickHistogram = "tessera_tick_duration_seconds";

void Start(e2e::Mesh& mesh, const Play& play, const std::string& board_path) {
  mesh.UseGame(TESSERA_SCENES_GAME, mesh.sandbox().WriteFile("world.toml", play.world), play.scene);
  mesh.Set("game.count", absl::StrCat(play.count));
  mesh.Set("game.scoreboard", board_path);
  mesh.Set("planner.max_moves", "0");
  mesh.Set("mesh.worker_timeout_seconds", "20");
  mesh.Up(play.workers);
  if (play.workers == 2) {
    const e2e::State state = mesh.AwaitSettled(2);
    const std::string west = e2e::LeaseOf(state, "cell_0_0_0").worker();
    if (e2e::LeaseOf(state, "cell_1_0_0").worker() == west) {
      mesh.Tessera({"move", "cell_1_0_0", west == "w1" ? "w2" : "w1"});
    }
  }
  mesh.AwaitSaves(play.warm_up_saves);
}

Readings Measure(const e2e::State& state, const Scoreboard& board, int seconds) {
  Readings readings;
  std::vector<e2e::Metrics> before;
  for (const v1::WorkerState& worker : state.workers()) {
    before.push_back(e2e::Scrape(worker.http_address()));
    readings.cpu_seconds -= CpuSeconds(static_cast<pid_t>(worker.pid()));
  }
  const std::uint64_t first_score = board.noted(Series::kMain);
  const Instant start = Clock::now();
  std::this_thread::sleep_for(std::chrono::seconds(seconds));
  readings.seconds = ToSeconds(Clock::now() - start);
  const std::uint64_t last_score = board.noted(Series::kMain);
  for (const v1::WorkerState& worker : state.workers()) {
    const auto pid = static_cast<pid_t>(worker.pid());
    readings.workers.emplace_back(before[readings.workers.size()],
                                  e2e::Scrape(worker.http_address()));
    readings.cpu_seconds += CpuSeconds(pid);
    readings.peak_megabytes = std::max(readings.peak_megabytes, PeakMegabytes(pid));
  }
  readings.scores = board.Read(Series::kMain, first_score, last_score);
  return readings;
}

}  // namespace

double Readings::Increase(const std::string& sample) const {
  double total = 0;
  for (const Interval& worker : workers) total += worker.Increase(sample);
  return total;
}

double Readings::MeanTickMs() const {
  double slowest = 0;
  for (const Interval& worker : workers) slowest = std::max(slowest, worker.Mean(kTickHistogram));
  return slowest * 1000;
}

double Readings::TickMsBound(double share) const {
  double slowest = 0;
  for (const Interval& worker : workers) {
    slowest = std::max(slowest, worker.QuantileBound(kTickHistogram, share));
  }
  return slowest * 1000;
}

Readings Perform(const Play& play, int seconds) {
  Readings readings;
  WithMesh([&](e2e::Mesh& mesh) {
    const std::string board_path = mesh.sandbox().folder() / "scoreboard";
    const Scoreboard board(board_path);
    Start(mesh, play, board_path);
    readings = Measure(mesh.GetState(), board, seconds);
    mesh.Tessera({"stop"});
    const auto whole = [&](Series series) { return board.Read(series, 0, board.noted(series)); };
    readings.new_instances = whole(Series::kNewInstance);
    readings.resting_instances = whole(Series::kRestingInstance);
  });
  return readings;
}

double QuantileOf(const std::vector<Score>& scores, float Score::* field, double share) {
  if (scores.empty()) throw std::runtime_error("the game scored nothing");
  std::vector<double> values(scores.size());
  std::ranges::transform(scores, values.begin(), field);
  return Quantile(std::move(values), share);
}

}  // namespace tessera::bench
