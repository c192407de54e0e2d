// Times how a mesh of real processes answers Caravans' festival, in which half the travellers crowd
// into one cell.

#include <algorithm>
#include <iostream>
#include <limits>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tests/bench/mesh/figures.h"
#include "tests/bench/mesh/measure.h"

namespace tessera::bench {
namespace {

using namespace std::chrono_literals;

constexpr double kStartSeconds = 40;
constexpr double kLengthSeconds = 50;
constexpr double kAftermathSeconds = 30;
constexpr double kEvenEnough = 1.25;
constexpr double kNever = std::numeric_limits<double>::infinity();

struct Reading {
  // Since the festival began, in the world's own time.
  double seconds = 0;
  std::size_t parts = 0;
  // The busiest worker's measured tick time over the mean.
  double imbalance = 0;
  double mean_tick_ms = 0;
  // Moves, splits and merges so far.
  double changes = 0;
};

Reading Read(e2e::Mesh& mesh) {
  const e2e::State state = mesh.GetState();
  Reading reading;
  reading.seconds =
      static_cast<double>(state.tick()) * state.tick_period_ms() / 1000 - kStartSeconds;
  reading.parts = std::ranges::count(state.leases(), "cell_16_0_10", &v1::LeaseState::whole);
  double busiest = 0;
  for (const v1::WorkerState& worker : state.workers()) {
    busiest = std::max(busiest, worker.tick_ms());
    reading.mean_tick_ms += worker.tick_ms() / state.workers_size();
  }
  reading.imbalance = reading.mean_tick_ms > 0 ? busiest / reading.mean_tick_ms : 1;
  const e2e::Metrics metrics = e2e::Scrape(mesh.file().http_address);
  for (const char* counter : {R"(tessera_moves_total{outcome="completed"})", "tessera_splits_total",
                              "tessera_merges_total"}) {
    reading.changes += ValueOf(metrics, counter);
  }
  return reading;
}

class Record {
 public:
  void Add(const Reading& reading) { readings_.push_back(reading); }

  double FirstAfter(double from, absl::FunctionRef<bool(const Reading&)> condition) const {
    for (const Reading& reading : readings_) {
      if (reading.seconds >= from && condition(reading)) return reading.seconds - from;
    }
    return kNever;
  }

  // How long after `from` the last change before `to` came.
  double LastChange(double from, double to) const {
    double last = from;
    for (std::size_t index = 1; index < readings_.size() && readings_[index].seconds < to;
         ++index) {
      if (readings_[index].changes == readings_[index - 1].changes) continue;
      last = std::max(last, readings_[index].seconds);
    }
    return last - from;
  }

  double Median(double from, double to, double Reading::* figure) const {
    std::vector<double> values;
    for (const Reading& reading : readings_) {
      if (reading.seconds >= from && reading.seconds < to) values.push_back(reading.*figure);
    }
    return values.empty() ? kNever : Quantile(values, 0.5);
  }

 private:
  std::vector<Reading> readings_;
};

Figures FiguresOf(const Record& record) {
  const auto is_split = [](const Reading& reading) { return reading.parts > 1; };
  const auto is_even = [&](const Reading& reading) {
    return is_split(reading) && reading.imbalance <= kEvenEnough;
  };
  const auto is_whole = [](const Reading& reading) { return reading.parts == 0; };
  Figures figures;
  figures.Add("Last move after the start", {record.LastChange(-kStartSeconds, 0)}, "s", 30);
  figures.Add("Split after", {record.FirstAfter(0, is_split)}, "s", 10);
  figures.Add("Within 1.25 times the mean after", {record.FirstAfter(0, is_even)}, "s", 10);
  figures.Add("Busiest over mean, 8 to 12 s", {record.Median(8, 12, &Reading::imbalance)}, "",
              kEvenEnough);
  figures.Add("Busiest over mean, from then on",
              {record.Median(12, kLengthSeconds, &Reading::imbalance)}, "", kEvenEnough);
  figures.Add("Mean tick meanwhile", {record.Median(12, kLengthSeconds, &Reading::mean_tick_ms)},
              "ms");
  figures.Add("Last move or split of the festival", {record.LastChange(0, kLengthSeconds)}, "s",
              30);
  figures.Add("Merged after its end", {record.FirstAfter(kLengthSeconds, is_whole)}, "s",
              kAftermathSeconds);
  return figures;
}

void Run(int workers, int travellers) {
  e2e::Mesh mesh;
  mesh.Set("game.travellers", absl::StrCat(travellers));
  mesh.Set("game.festival_start_seconds", absl::StrCat(kStartSeconds));
  mesh.Set("game.festival_seconds", absl::StrCat(kLengthSeconds));
  mesh.Up(workers);
  Record record;
  for (Reading reading; reading.seconds < kLengthSeconds + kAftermathSeconds;) {
    std::this_thread::sleep_for(500ms);
    record.Add(reading = Read(mesh));
    if (reading.seconds > kLengthSeconds && reading.parts == 0) break;
  }
  mesh.LiveIds();
  std::cout << "Caravans, with " << travellers << " travellers on " << workers
            << " workers. The audit is clean.\n\n"
            << FiguresOf(record).Text();
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int workers = 4;
  int travellers = 40'000;
  return tessera::bench::Main(argc, argv, {{"WORKERS", workers}, {"TRAVELLERS", travellers}},
                              [&] { tessera::bench::Run(workers, travellers); });
}
