// What handovers, ghosts, sleepers, messages, teleports, cells on demand and ships cost on real
// processes, at 60 Hz with saves on. Prints each figure beside its target and a baseline.

#include <array>
#include <functional>
#include <iostream>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/bench/mesh/figures.h"
#include "tests/bench/mesh/stage.h"

namespace tessera::bench {
namespace {

constexpr const char* kTwoCells =
    "grid = {origin = [-1000, -500, 0], cell_size = [1000, 1000, 1000], cells = [2, 1, 1]}\n";
constexpr const char* kSquare =
    "grid = {origin = [0, -128, 0], cell_size = [256, 256, 256], cells = [16, 1, 16]}\n";

struct Target {
  static Target AtMost(double limit) { return {limit, false}; }
  static Target AtLeast(double limit) { return {limit, true}; }

  bool IsMetBy(double value) const { return is_floor ? value >= limit : value <= limit; }

  double limit = 0;
  bool is_floor = false;
};

// One table: a scene beside its baseline.
class Comparison {
 public:
  using Figure = std::function<double(const Readings&)>;

  Comparison(Readings measured, Readings baseline)
      : measured_(std::move(measured)), baseline_(std::move(baseline)) {}

  const Readings& measured() const { return measured_; }
  const Readings& baseline() const { return baseline_; }

  void Add(const std::string& name, const std::string& unit, const Figure& figure,
           std::optional<Target> target = std::nullopt) {
    AddRow(name, unit, figure(measured_), figure(baseline_), target);
  }

  void AddRow(const std::string& name, const std::string& unit, double value,
              std::optional<double> baseline, std::optional<Target> target = std::nullopt) {
    const auto text = [](double number) { return absl::StrFormat("%.2f", number); };
    std::vector<std::string> row = {name, text(value), baseline ? text(*baseline) : "", "", unit};
    if (target) {
      row[3] = absl::StrCat(target->is_floor ? ">= " : "<= ", target->limit);
      row.emplace_back(target->IsMetBy(value) ? "met" : "MISSED");
    }
    table_.AddRow(std::move(row));
  }

  // Adds what every scene reports.
  void Print(const std::string& title, std::optional<Target> tick_target = std::nullopt) {
    Add("Tick, mean", "ms", &Readings::MeanTickMs, tick_target);
    Add("Tick, p99 (bucket edge)", "ms", [](const Readings& run) { return run.TickMsBound(0.99); });
    Add("Ticks skipped", "",
        [](const Readings& run) { return run.Increase("tessera_ticks_skipped_total"); });
    Add("Workers' CPU", "% of a core", &Readings::CpuPercent);
    Add("Worker's peak memory", "MB", &Readings::peak_megabytes);
    std::cout << title << "\n" << table_.Text() << "\n" << std::flush;
  }

 private:
  static constexpr auto kRight = cli::Table::Align::kRight;

  Readings measured_;
  Readings baseline_;
  cli::Table table_{
      {{"FIGURE"}, {"MEASURED", kRight}, {"BASELINE", kRight}, {"TARGET", kRight}, {"UNIT"}, {""}}};
};

Comparison::Figure Counts(double share) {
  return [=](const Readings& run) { return QuantileOf(run.scores, &Score::count, share); };
}

Comparison::Figure Times(double share) {
  return [=](const Readings& run) { return QuantileOf(run.scores, &Score::milliseconds, share); };
}

double ScoresPerSecond(const Readings& run) {
  return static_cast<double>(run.scores.size()) / run.seconds;
}

Comparison OnTwoWorkersAndOne(const std::string& scene, int count, int seconds, int warm_up = 2) {
  return {Perform({scene, kTwoCells, count, 2, warm_up}, seconds),
          Perform({scene, kTwoCells, count, 1, warm_up}, seconds)};
}

void Handovers(int seconds) {
  Comparison table = OnTwoWorkersAndOne("shuttles", 10'500, seconds);
  const auto handovers = [](const Readings& run) {
    return run.PerSecond(R"(tessera_handovers_total{direction="received"})");
  };
  table.Add("Handovers", "a second", handovers, Target::AtLeast(50'000));
  table.Add("Crossings that the game scored", "a second", ScoresPerSecond);
  table.Add("Missed in a crossing, p99", "ticks", Counts(0.99), Target::AtMost(1));
  table.Add("Missed in a crossing, worst", "ticks", Counts(1));
  table.Add("From turn to turn, p99", "ms", Times(0.99));
  table.Print("10,500 entities shuttle between two workers, ghosts and all. Baseline: one worker.");
}

void Ghosts(int seconds) {
  constexpr int kPatrols = 20'000;
  const std::string no_band = absl::StrCat(kTwoCells, "world = {ghost_band_margin = 0}\n");
  Comparison table(Perform({"patrols", kTwoCells, kPatrols, 2}, seconds),
                   Perform({"patrols", no_band, kPatrols, 2}, seconds));
  const Readings& run = table.measured();
  const double updates = run.Increase("tessera_ghost_updates_total");
  const double added_cpu_seconds = run.cpu_seconds - table.baseline().cpu_seconds;
  table.Add("Ghosts sent", "a second",
            [](const Readings& any) { return any.PerSecond("tessera_ghost_updates_total"); });
  table.Add("Seen across the seam, median", "entities", Counts(0.5));
  table.AddRow("Ghost's CPU, by the metric", "ns a tick",
               run.Increase("tessera_ghost_cpu_seconds_total") * 1e9 / updates, std::nullopt,
               Target::AtMost(100));
  table.AddRow("Ghost's CPU, by the processes", "ns a tick", added_cpu_seconds * 1e9 / updates,
               std::nullopt, Target::AtMost(100));
  table.AddRow("Ghost's size", "bytes a tick", run.Increase("tessera_ghost_bytes_total") / updates,
               std::nullopt, Target::AtMost(24));
  table.Print("20,000 entities move in the band between two workers. Baseline: no band.");
}

void Sleepers(int seconds) {
  constexpr int kMillion = 1'000'000;
  Comparison table(Perform({"sleepers", kSquare, kMillion, 1, 3}, seconds),
                   Perform({"idlers", kSquare, kMillion, 1, 3}, seconds));
  table.Add("Woken by timers", "a second", ScoresPerSecond);
  table.Print("A million entities sleep, each with a timer. Baseline: awake, and doing nothing.",
              Target::AtMost(0.5));
}

void Messages(const std::string& lane, int senders, int seconds) {
  Comparison table = OnTwoWorkersAndOne(lane + "-letters", senders, seconds, /*warm_up=*/4);
  table.Add("Handled", "a second", ScoresPerSecond);
  table.Add("Latency, median", "ms", Times(0.5));
  table.Add("Latency, p99", "ms", Times(0.99));
  table.Add("Workers' CPU for each", "us", [](const Readings& run) {
    return run.cpu_seconds * 1e6 / static_cast<double>(run.scores.size());
  });
  table.Print(absl::StrCat(senders, " entities each send 10 ", lane,
                           " messages a second to another worker. Baseline: one worker."));
}

void PlainMessages(int seconds) { Messages("plain", 10'000, seconds); }
void DurableMessages(int seconds) { Messages("durable", 5'000, seconds); }

void Teleports(int seconds) {
  const std::string world = absl::StrCat(kSquare, R"(
      mesh = {idle_seconds = 0.1}
      container = [{scope = "dungeon", id = "hall", center = [0, 0, 0], size = [99, 9, 99]}])");
  const Readings run = Perform({"teleports", world, 16, 1, 4}, seconds);
  Comparison table(run, run);
  for (const auto& [name, scores] :
       {std::pair("New", run.new_instances), std::pair("Resting", run.resting_instances)}) {
    for (const auto& [label, share] : {std::pair("median", 0.5), std::pair("worst", 1.0)}) {
      table.AddRow(absl::StrCat(name, " instance, ", label, " of ", scores.size()), "ms",
                   QuantileOf(scores, &Score::milliseconds, share), Times(share)(run));
    }
  }
  table.Print("A teleport into an instance of 1,000 entities. Baseline: the way back, same run.");
}

void UnboundedGrid(int seconds) {
  const std::string grid = "[grid]\norigin = [0, -32, 0]\ncell_size = [64, 64, 64]\n";
  const int cells = 4 * (seconds + 30);
  Comparison table(Perform({"runner", grid + "unbounded = true"}, seconds),
                   Perform({"runner", absl::StrCat(grid, "cells = [", cells, ", 1, 1]")}, seconds));
  table.Add("Cells entered", "a second", ScoresPerSecond);
  table.Add("Wait for a cell, worst", "ticks", Counts(1));
  table.Print("An entity runs at 200 m/s through an unbounded grid. Baseline: a bounded one.");
}

void Ships(int seconds) {
  Comparison table(Perform({"ships", kSquare, 1000}, seconds),
                   Perform({"rafts", kSquare, 1000}, seconds));
  table.AddRow("Riders on a deck, fewest", "entities", Counts(1e-9)(table.measured()), {});
  table.Print("1,000 ships sail with 20 walking riders each. Baseline: the same without decks.");
}

constexpr std::array kParts = {Handovers,       Ghosts,    Sleepers,      PlainMessages,
                               DurableMessages, Teleports, UnboundedGrid, Ships};

}  // namespace
}  // namespace tessera::bench

// PART counts the tables from 1. Without it, all are printed.
int main(int argc, char** argv) {
  int seconds = 10;
  int only_part = 0;
  return tessera::bench::Main(argc, argv, {{"SECONDS", seconds}, {"PART", only_part}}, [&] {
    if (only_part != 0) return tessera::bench::kParts.at(only_part - 1)(seconds);
    for (const auto part : tessera::bench::kParts) part(seconds);
  });
}
