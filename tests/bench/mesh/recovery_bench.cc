// How long entities stand still when their worker is killed or paused, and when their container
// moves. Each entity notes its own ticks, so a pause runs from its last tick to its next.

#include <csignal>
#include <iostream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tests/bench/mesh/figures.h"
#include "tests/bench/mesh/measure.h"
#include "tests/e2e/game/tick_board.h"
#include "tests/e2e/harness/must.h"

namespace tessera::bench {
namespace {

using Clock = std::chrono::steady_clock;
using e2e::TickBoard;

constexpr int kWorkers = 3;
constexpr int kWalkers = 50000;
constexpr int kMovedWalkers = 5000;
constexpr int kMovesPerTrial = 40;
constexpr const char* kMovedContainer = "cell_0_0_0";

std::string UseTickBoard(e2e::Mesh& mesh) {
  std::string path = mesh.sandbox().folder() / "ticks";
  mesh.Set("game.tick_board", path);
  return path;
}

void AwaitEveryWalker(const TickBoard& board) {
  const Instant since = Clock::now();
  e2e::Await("every walker to tick", [&] { return board.AllTickedSince(since); });
}

// So that trials meet every part of the second between two saves.
void Stagger(int trial, int trials) {
  std::this_thread::sleep_for(FromSeconds(static_cast<double>(trial) / trials));
}

double TimeRecovery(e2e::Mesh& mesh, TickBoard& board, e2e::Process& victim, int signal) {
  board.TakeLongestPause();
  victim.Signal(signal);
  mesh.AwaitSettled(kWorkers - 1);
  AwaitEveryWalker(board);
  return ToSeconds(board.TakeLongestPause().time);
}

void MeasureRecovery(e2e::Mesh& mesh, const std::string& store, int trials, Figures& figures) {
  TickBoard board(UseTickBoard(mesh), kWalkers);
  mesh.StartOrchestrator(kWorkers);
  std::map<std::string, e2e::Process*> workers;
  const auto add_worker = [&] {
    const std::string name = absl::StrCat("w", workers.size() + 1);
    workers[name] = &mesh.StartWorker(name);
  };
  for (int i = 0; i < kWorkers; ++i) add_worker();

  for (const int signal : {SIGKILL, SIGSTOP}) {
    std::vector<double> seconds;
    for (int trial = 0; trial < trials; ++trial) {
      const e2e::State state = mesh.AwaitSettled(kWorkers);
      mesh.AwaitSaves(2);
      Stagger(trial, trials);
      const auto busiest =
          std::ranges::max_element(state.workers(), {}, &v1::WorkerState::containers);
      e2e::Process& victim = *workers.at(busiest->id());
      seconds.push_back(TimeRecovery(mesh, board, victim, signal));
      victim.Kill();
      add_worker();
    }
    const bool killed = signal == SIGKILL;
    figures.Add(absl::StrCat("Worker ", killed ? "kill -9" : "SIGSTOP", ", ", store), seconds, "s",
                killed ? 0.5 : 2.5);
  }
}

void MeasureMoves(e2e::Mesh& mesh, int moves, Figures& figures) {
  mesh.Set("game.span", "199");
  TickBoard board(UseTickBoard(mesh), kMovedWalkers);
  mesh.Up(2);
  std::vector<double> ticks_missed;
  std::vector<double> periods_lost;
  for (int move = 0; move < moves; ++move) {
    const e2e::State state = mesh.AwaitSettled(2);
    const bool on_first = e2e::LeaseOf(state, kMovedContainer).worker() == "w1";
    board.TakeLongestPause();
    mesh.Tessera({"move", kMovedContainer, on_first ? "w2" : "w1"});
    AwaitEveryWalker(board);
    const TickBoard::Pause pause = board.TakeLongestPause();
    ticks_missed.push_back(static_cast<double>(pause.ticks_missed));
    periods_lost.push_back(ToMilliseconds(pause.time) / state.tick_period_ms() - 1);
  }
  figures.Add("Move of 5,000, ticks missed", ticks_missed, "ticks");
  figures.Add("  p99", {Quantile(ticks_missed, 0.99)}, "ticks", 2);
  figures.Add("Move of 5,000, delay by the clock", periods_lost, "ticks");
  figures.Add("  p99", {Quantile(periods_lost, 0.99)}, "ticks", 2);
}

void Run(int trials) {
  Figures figures;
  WithTrialMesh(kWalkers,
                [&](e2e::Mesh& mesh) { MeasureRecovery(mesh, "SQLite", trials, figures); });
  WithTrialMesh(kWalkers, [&](e2e::Mesh& mesh) {
    mesh.UseStore(DurablePostgres().NewDatabase());
    MeasureRecovery(mesh, "PostgreSQL", trials, figures);
  });
  WithTrialMesh(kMovedWalkers,
                [&](e2e::Mesh& mesh) { MeasureMoves(mesh, trials * kMovesPerTrial, figures); });
  std::cout << "The longest pause of any entity. The busiest of " << kWorkers
            << " workers fails, in a world of " << kWalkers << " entities.\n\n"
            << figures.Text();
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int trials = 5;
  return tessera::bench::Main(argc, argv, {{"TRIALS", trials}},
                              [&] { tessera::bench::Run(trials); });
}
