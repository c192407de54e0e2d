// How long a person waits for `tessera`, from its start to its exit, in a small and a large world.

#include <cstdio>
#include <iostream>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "common/process/clock.h"
#include "common/process/shell_word.h"
#include "tests/bench/mesh/figures.h"

namespace tessera::bench {
namespace {

// What feels immediate, and what does not break a train of thought.
constexpr double kImmediateMs = 100;
constexpr double kPromptMs = 1000;
constexpr int kCellsAcross = 250;

// The harness polls for a process's end, which is too coarse here.
std::vector<double> TimesOf(const std::string& line, int runs) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const Instant start = Now();
    std::FILE* shell = popen((line + " >/dev/null").c_str(), "r");
    if (shell == nullptr || pclose(shell) != 0) throw std::runtime_error("this failed: " + line);
    times.push_back(ToMilliseconds(Now() - start));
  }
  return times;
}

void MeasureWorld(e2e::Mesh& mesh, int containers, int runs, Figures& figures) {
  mesh.Set("world.tick_hz", "1");
  mesh.Set("grid.cells", absl::StrCat("[", kCellsAcross, ", 1, ", containers / kCellsAcross, "]"));
  mesh.Up(2, {"--gateways", "0"});
  const std::string tessera = ShellWord(e2e::Program("tessera"));
  const std::string data = " --data " + ShellWord(mesh.data_folder());
  const auto add = [&](const std::string& figure, const std::string& line, double target) {
    figures.Add(absl::StrCat(figure, ", ", containers, " containers"), TimesOf(line, runs), "ms",
                target);
  };
  add("status", tessera + " status" + data, kImmediateMs);
  add("status --leases", tessera + " status --leases" + data, kPromptMs);
  add("status --json", tessera + " status --json" + data, kPromptMs);
  const std::string typed = ShellWord("tessera hold" + data + " cell_1");
  add("Completing a container",
      "printf %s " + typed + " | " + tessera + " __complete | grep cell_10_", kPromptMs);
}

void MeasureCommands(int containers, int runs) {
  Figures figures;
  figures.Add("Baseline: /bin/true", TimesOf("/bin/true", runs), "ms");
  figures.Add("version", TimesOf(ShellWord(e2e::Program("tessera")) + " version", runs), "ms",
              kImmediateMs);
  for (const int size : {2 * kCellsAcross, containers}) {
    WithTrialMesh(/*walkers=*/100,
                  [&](e2e::Mesh& mesh) { MeasureWorld(mesh, size, runs, figures); });
  }
  std::cout << figures.Text();
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int containers = 100'000;
  int runs = 10;
  return tessera::bench::Main(argc, argv, {{"containers", containers}, {"runs", runs}},
                              [&] { tessera::bench::MeasureCommands(containers, runs); });
}
