// Runs the planner beside METIS and Scotch on generated traces, and times it on 100,000 containers.

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/config/world_file.h"
#include "orchestrator/planner/replay.h"
#include "tests/bench/planner/generated_traces.h"
#include "tests/bench/planner/peers.h"
#include "tests/bench/telemetry/cpu_time.h"

namespace tessera::planner {
namespace {

constexpr int kWidth = 400;
constexpr int kDepth = 250;

// A world of 100,000 cells, with every other setting at its default.
v1::WorldConfig Config() {
  return ParseWorldFile(
             absl::StrFormat(
                 "[world]\nname = \"bench\"\n[grid]\ncell_size = [1, 1, 1]\ncells = [%d, 1, %d]\n",
                 kWidth, kDepth),
             "the benchmark's world")
      .value();
}

template <typename Planner>
Score ScoreOf(Planner&& planner, const Trace& trace, const char* name) {
  Score score(trace.header);
  for (const TraceStep& step : trace.steps) score.Add(step, planner.Step(step));
  absl::PrintF("  %-7s peak %.3f  cut %.3f  moved %.4f\n", name, score.peak(), score.cut(),
               score.moved());
  return score;
}

const char* Verdict(bool met) { return met ? "met" : "MISSED"; }

void Compare(const Scenario& scenario) {
  const Trace trace = Generate(scenario);
  absl::PrintF("%s: %d containers, %d to %d workers, %d steps\n", scenario.name,
               trace.header.containers.size(), scenario.least_workers, scenario.most_workers,
               scenario.steps);
  const Score metis = ScoreOf(Peer(Peer::Library::kMetis, trace.header), trace, "METIS");
  const Score scotch = ScoreOf(Peer(Peer::Library::kScotch, trace.header), trace, "Scotch");
  const Score cost = ScoreOf(*Replay::Create(trace.header, Config()).value(), trace, "cost");
  absl::PrintF("  METIS's peak: %s. 1.1 times its cut: %s. Half the best peer's moves: %s.\n",
               Verdict(cost.peak() <= metis.peak()), Verdict(cost.cut() <= 1.1 * metis.cut()),
               Verdict(cost.moved() <= std::min(metis.moved(), scotch.moved()) / 2));
}

// A mesh whose workers post a trace's steps as documents.
class TimedMesh {
 public:
  TimedMesh(const Trace& trace, std::uint64_t workers) : trace_(trace) {
    for (std::uint64_t key = 0; key < geometry_.size(); ++key)
      fleet_.placements.push_back({.container = ContainerKey{key}});
    for (std::uint64_t id = 1; id <= workers; ++id)
      fleet_.workers.push_back({.id = WorkerId{id}, .name = absl::StrCat("w", id)});
    for (const TraceHeader::Container& container : trace.header.containers) {
      ids_.push_back(geometry_.IdOf(geometry_.HomeOf(container.center)));
    }
  }

  struct Times {
    double observe_ms = 0;
    double rebalance_ms = 0;
    double place_ms = 0;
    std::size_t moves = 0;
  };

  double PlaceAll() {
    return CpuMillisecondsOf([&] { Apply(balancer_.Place(fleet_, board_, now_)); });
  }

  Times Step(const TraceStep& step) {
    now_ += FromSeconds(config_.planner().interval_seconds());
    Post(step);
    Times times;
    std::vector<Assignment> plan;
    times.observe_ms = CpuMillisecondsOf([&] { balancer_.Observe(fleet_, board_, now_); });
    times.place_ms = CpuMillisecondsOf([&] { plan = balancer_.Place(fleet_, board_, now_); });
    times.rebalance_ms = CpuMillisecondsOf(
        [&] { plan = balancer_.Rebalance(fleet_, board_, now_, /*asked_by_operator=*/false); });
    times.moves = plan.size();
    Apply(plan);
    return times;
  }

 private:
  void Apply(const std::vector<Assignment>& plan) {
    for (const Assignment& move : plan) {
      fleet_.placements[Raw(move.container)].owner = move.to;
      if (move.from != kNoWorker) balancer_.NoteMove(move.container, now_, move.reason);
    }
  }

  void Post(const TraceStep& step) {
    std::vector<telemetry::Document> documents(fleet_.workers.size());
    const std::vector<Slot> owners = fleet_.Owners();
    const auto document_of = [&](Index container) -> telemetry::Document& {
      return documents[owners[fleet_.IndexOf(ids_[container], geometry_)]];
    };
    for (Index container = 0; container < ids_.size(); ++container) {
      document_of(container).containers.push_back(
          {.id = ids_[container], .tick_ns = 100 * step.load[container]});
    }
    for (std::size_t link = 0; link < step.traffic.size(); ++link) {
      const auto [from, to] = trace_.header.links[link];
      if (step.traffic[link] > 0)
        document_of(from).seams.push_back({ids_[from], ids_[to], step.traffic[link]});
    }
    const auto no_owner = [](std::string_view /*container*/) { return std::string_view(); };
    for (Slot slot = 0; slot < documents.size(); ++slot) {
      documents[slot].worker = fleet_.workers[slot].name;
      if (!board_
               .Accept(std::move(documents[slot]), now_, no_owner, telemetry::Standing::kRegistered)
               .ok())
        std::abort();
    }
  }

  const Trace& trace_;
  const v1::WorldConfig config_ = Config();
  const Geometry geometry_ = Geometry::Create(config_.world().geometry()).value();
  telemetry::Board board_{config_};
  Balancer balancer_{config_, geometry_, MakeCostPolicy()};
  Fleet fleet_;
  Instant now_;
  // By the trace's container.
  std::vector<std::string> ids_;
};

double MedianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void Time(std::uint32_t workers) {
  const Trace trace = Generate({.cells = {kWidth, 1, kDepth},
                                .least_workers = workers,
                                .most_workers = workers,
                                .steps = 16,
                                .crowds = 30,
                                .crowd_radius = 12,
                                .crowd_speed = 0.3,
                                .background = 20,
                                .roughness = 0.5});
  TimedMesh mesh(trace, workers);
  const double place_all_ms = mesh.PlaceAll();
  std::vector<double> observe;
  std::vector<double> place;
  std::vector<double> rebalance;
  std::vector<double> moves;
  std::vector<double> metis;
  for (const TraceStep& step : trace.steps) {
    const TimedMesh::Times times = mesh.Step(step);
    if (times.moves == 0) continue;
    observe.push_back(times.observe_ms);
    place.push_back(times.place_ms);
    rebalance.push_back(times.rebalance_ms);
    moves.push_back(static_cast<double>(times.moves));
    if (moves.size() % 3 != 1) continue;
    Peer peer(Peer::Library::kMetis, trace.header);
    peer.Step(step);
    metis.push_back(peer.library_ms());
  }
  if (moves.empty()) std::abort();
  const double speedup = MedianOf(metis) / MedianOf(rebalance);
  absl::PrintF(
      "%4d workers: a pass %.1f ms (%.0f moves), METIS %.0f ms: %.1f times faster. 10 times: %s.\n"
      "  Reading every document %.1f ms, placing none %.2f ms, placing all %.0f ms\n",
      workers, MedianOf(rebalance), MedianOf(moves), MedianOf(metis), speedup,
      Verdict(speedup >= 10), MedianOf(observe), MedianOf(place), place_all_ms);
}

void CompareAll() {
  const std::vector<Scenario> scenarios = {
      {.name = "plain",
       .cells = {48, 1, 48},
       .least_workers = 12,
       .most_workers = 12,
       .steps = 200,
       .crowds = 8,
       .crowd_radius = 4,
       .crowd_speed = 0.05,
       .background = 20,
       .roughness = 0.5,
       .seed = 1},
      {.name = "3D",
       .cells = {14, 12, 14},
       .least_workers = 20,
       .most_workers = 26,
       .steps = 200,
       .crowds = 10,
       .crowd_radius = 2,
       .crowd_speed = 0.03,
       .background = 20,
       .roughness = 0.8,
       .seed = 2},
      {.name = "irregular",
       .cells = {80, 1, 50},
       .irregular = true,
       .least_workers = 32,
       .most_workers = 32,
       .steps = 200,
       .crowds = 14,
       .crowd_radius = 4,
       .crowd_speed = 0.05,
       .background = 15,
       .roughness = 0.9,
       .seed = 3},
      {.name = "small",
       .cells = {16, 1, 16},
       .least_workers = 4,
       .most_workers = 7,
       .steps = 200,
       .crowds = 4,
       .crowd_radius = 2,
       .crowd_speed = 0.04,
       .background = 30,
       .roughness = 0.7,
       .seed = 4},
      {.name = "large",
       .cells = {120, 1, 100},
       .least_workers = 64,
       .most_workers = 64,
       .steps = 120,
       .crowds = 30,
       .crowd_radius = 5,
       .crowd_speed = 0.08,
       .background = 10,
       .roughness = 0.8,
       .seed = 5},
  };
  for (const Scenario& scenario : scenarios) Compare(scenario);
}

void TimeAll() {
  absl::PrintF(
      "100,000 containers whose loads all change: median CPU time of the passes that move some\n");
  for (const std::uint32_t workers : {256, 1000}) Time(workers);
}

}  // namespace
}  // namespace tessera::planner

// An argument, `quality` or `speed`, runs that half alone.
int main(int argc, char** argv) {
  const std::string half = argc > 1 ? argv[1] : "";
  if (half != "speed") tessera::planner::CompareAll();
  if (half != "quality") tessera::planner::TimeAll();
  return EXIT_SUCCESS;
}
