// How much a watched map adds to a worker's tick. Two like meshes run side by side, so that both
// meet the same noise. One is watched, and then the other, so that their differences cancel.

#include <cmath>
#include <fstream>
#include <iostream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "common/process/clock.h"
#include "tests/bench/mesh/figures.h"
#include "tests/bench/mesh/measure.h"
#include "tests/e2e/harness/must.h"

namespace tessera::bench {
namespace {

using namespace std::chrono_literals;

constexpr double kTargetPercent = 5;
constexpr Duration kPollPeriod = 500ms;
// Long enough for the other mesh's detail window to close.
constexpr Duration kChangeover = 6500ms;

struct Scene {
  int travellers;
  bool avoidance;
};

// The game runs on the first thread. The kernel counts its time on a CPU in nanoseconds.
double GameThreadSeconds(const v1::WorkerState& worker) {
  std::ifstream file(absl::StrCat("/proc/", worker.pid(), "/schedstat"));
  double nanoseconds = 0;
  if (!(file >> nanoseconds)) throw std::runtime_error("cannot read the worker's schedstat");
  return nanoseconds / 1e9;
}

// Measures one mesh's worker from its making on.
class TickMeter {
 public:
  explicit TickMeter(e2e::Mesh& mesh) : worker_(e2e::WorkerIn(mesh.GetState(), "w1")) {}

  double MeanMs() const {
    return 1000 * (GameThreadSeconds(worker_) - seconds_before_) / (Ticks() - ticks_before_);
  }

 private:
  double Ticks() const {
    return ValueOf(e2e::Scrape(worker_.http_address()), "tessera_tick_duration_seconds_count");
  }

  const v1::WorkerState worker_;
  const double seconds_before_ = GameThreadSeconds(worker_);
  const double ticks_before_ = Ticks();
};

// Returns the last frame.
v1::MapFrame Watch(e2e::Mesh& mesh, Duration time) {
  cli::MeshClient client = mesh.client();
  v1::GetMapRequest request;
  request.set_entities(true);
  v1::GetMapResponse response;
  for (const Instant end = Now() + time; Now() < end; std::this_thread::sleep_for(kPollPeriod)) {
    response = e2e::Must(client.Call<v1::GetMapResponse>(request));
  }
  return response.frame();
}

struct Round {
  double watched_ms;
  double unwatched_ms;
};

Round Measure(e2e::Mesh& watched, e2e::Mesh& unwatched, Duration time) {
  Watch(watched, kChangeover);
  const TickMeter watched_meter(watched);
  const TickMeter unwatched_meter(unwatched);
  if (Watch(watched, time).entities().kinds().empty()) {
    throw std::runtime_error("the map has no entities");
  }
  return {watched_meter.MeanMs(), unwatched_meter.MeanMs()};
}

void Compare(const Scene& scene, Duration time, e2e::Mesh& one, e2e::Mesh& other,
             Figures& figures) {
  for (e2e::Mesh* mesh : {&one, &other}) {
    mesh->Set("game.travellers", absl::StrCat(scene.travellers));
    mesh->Set("game.avoidance", scene.avoidance ? "true" : "false");
    mesh->Up(1);
  }
  const Round first = Measure(one, other, time);
  const Round second = Measure(other, one, time);
  const double ratio = std::sqrt(first.watched_ms / first.unwatched_ms *  //
                                 second.watched_ms / second.unwatched_ms);
  const std::string title =
      absl::StrCat(scene.travellers, " travellers", scene.avoidance ? " with avoidance" : "");
  figures.Add(title + ": tick", {first.unwatched_ms, second.unwatched_ms}, "ms");
  figures.Add(title + ": added by watching", {100 * (ratio - 1)}, "%", kTargetPercent);
}

void Run(Duration time) {
  Figures figures;
  // A worker lists at most 4,096 entities, so about that many are its worst case.
  for (const Scene scene : {Scene{4000, true}, Scene{20'000, true}, Scene{250'000, false}}) {
    WithMesh([&](e2e::Mesh& one) {
      WithMesh([&](e2e::Mesh& other) { Compare(scene, time, one, other, figures); });
    });
  }
  std::cout << figures.Text();
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int seconds = 15;
  return tessera::bench::Main(argc, argv, {{"seconds", seconds}},
                              [&] { tessera::bench::Run(std::chrono::seconds(seconds)); });
}
