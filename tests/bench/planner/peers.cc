#include "tests/bench/planner/peers.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <utility>

// Scotch's header needs <cstdio> and <cstdint> first.
#include <metis.h>
#include <scotch/scotch.h>

#include "tests/bench/telemetry/cpu_time.h"

namespace tessera::planner {
namespace {

constexpr double kTrigger = 1.1;
constexpr double kMigrationCost = 0.1;
// What METIS allows by default.
constexpr double kScotchImbalance = 0.03;

void Require(bool succeeded, const char* call) {
  if (succeeded) return;
  std::fprintf(stderr, "%s failed\n", call);
  std::abort();
}

double PeakOf(const std::vector<int>& owners, const TraceStep& step) {
  std::vector<double> loads(step.workers);
  for (std::size_t index = 0; index < owners.size(); ++index)
    loads[owners[index]] += step.load[index];
  return std::ranges::max(loads) * step.workers / std::reduce(loads.begin(), loads.end());
}

}  // namespace

Peer::Peer(Library library, const TraceHeader& header) : library_(library), starts_{0} {
  std::vector<std::vector<std::pair<Index, std::size_t>>> edges(header.containers.size());
  for (std::size_t link = 0; link < header.links.size(); ++link) {
    const auto [a, b] = header.links[link];
    edges[a].emplace_back(b, link);
    edges[b].emplace_back(a, link);
  }
  for (const auto& own : edges) {
    for (const auto& [neighbour, link] : own) {
      neighbours_.push_back(static_cast<int>(neighbour));
      links_.push_back(link);
    }
    starts_.push_back(static_cast<int>(neighbours_.size()));
  }
}

// Both want weights above zero. Scaling up keeps that floor from mattering.
void Peer::Weigh(const TraceStep& step) {
  const auto weight_of = [](float measure) { return 1 + static_cast<int>(10 * measure); };
  vertex_weights_.clear();
  for (const float load : step.load) vertex_weights_.push_back(weight_of(load));
  edge_weights_.clear();
  for (const std::size_t link : links_) edge_weights_.push_back(weight_of(step.traffic[link]));
}

std::vector<int> Peer::RunMetis(int parts) {
  auto vertices = static_cast<int>(vertex_weights_.size());
  int constraints = 1;
  int cut = 0;
  std::vector<int> result(vertices);
  library_ms_ = CpuMillisecondsOf([&] {
    Require(METIS_PartGraphKway(&vertices, &constraints, starts_.data(), neighbours_.data(),
                                vertex_weights_.data(), nullptr, edge_weights_.data(), &parts,
                                nullptr, nullptr, nullptr, &cut, result.data()) == METIS_OK,
            "METIS_PartGraphKway");
  });
  return result;
}

std::vector<int> Peer::RunScotch(int parts) {
  const auto vertices = static_cast<int>(vertex_weights_.size());
  SCOTCH_Graph graph;
  SCOTCH_Strat strategy;
  SCOTCH_graphInit(&graph);
  SCOTCH_stratInit(&strategy);
  Require(SCOTCH_graphBuild(&graph, 0, vertices, starts_.data(), nullptr, vertex_weights_.data(),
                            nullptr, static_cast<int>(neighbours_.size()), neighbours_.data(),
                            edge_weights_.data()) == 0,
          "SCOTCH_graphBuild");
  // On one thread, as the others run, and so that a run can be repeated.
  SCOTCH_Context context;
  SCOTCH_Graph bound;
  SCOTCH_contextInit(&context);
  SCOTCH_graphInit(&bound);
  Require(SCOTCH_contextThreadSpawn(&context, 1, nullptr) == 0 &&
              SCOTCH_contextBindGraph(&context, &graph, &bound) == 0,
          "Scotch's set-up");
  SCOTCH_stratGraphMapBuild(&strategy, owners_.empty() ? SCOTCH_STRATDEFAULT : SCOTCH_STRATREMAP,
                            parts, kScotchImbalance);
  std::vector<int> before = owners_;
  std::vector<int> migration_weights = vertex_weights_;
  // Scotch 7.0.3 reads out of bounds when told that a vertex had no part. So those of a worker that
  // has left are said to be on another, and free to move.
  for (std::size_t vertex = 0; vertex < before.size(); ++vertex) {
    if (before[vertex] < parts) continue;
    before[vertex] %= parts;
    migration_weights[vertex] = 0;
  }
  std::vector<int> result(vertices);
  library_ms_ = CpuMillisecondsOf([&] {
    const int failure =
        before.empty() ? SCOTCH_graphPart(&bound, parts, &strategy, result.data())
                       : SCOTCH_graphRepart(&bound, parts, before.data(), kMigrationCost,
                                            migration_weights.data(), &strategy, result.data());
    Require(failure == 0, "Scotch's partitioning");
  });
  SCOTCH_stratExit(&strategy);
  SCOTCH_graphExit(&bound);
  SCOTCH_contextExit(&context);
  SCOTCH_graphExit(&graph);
  return result;
}

void Peer::MatchToWorkers(std::vector<int>& parts, const TraceStep& step) const {
  std::map<std::pair<int, int>, double> shared;
  for (std::size_t index = 0; index < owners_.size(); ++index) {
    if (std::cmp_less(owners_[index], step.workers))
      shared[{parts[index], owners_[index]}] += step.load[index];
  }
  std::vector<std::pair<std::pair<int, int>, double>> pairs(shared.begin(), shared.end());
  std::ranges::sort(pairs, {},
                    [](const auto& pair) { return std::pair(-pair.second, pair.first); });
  std::vector<int> worker_of(step.workers, -1);
  std::vector<bool> taken(step.workers);
  for (const auto& [pair, load] : pairs) {
    const auto [part, worker] = pair;
    if (worker_of[part] >= 0 || taken[worker]) continue;
    worker_of[part] = worker;
    taken[worker] = true;
  }
  int spare = 0;
  for (int& worker : worker_of) {
    if (worker >= 0) continue;
    while (taken[spare]) ++spare;
    worker = spare++;
  }
  for (int& part : parts) part = worker_of[part];
}

std::vector<Slot> Peer::Step(const TraceStep& step) {
  if (step.workers != workers_ || PeakOf(owners_, step) > kTrigger) {
    Weigh(step);
    const auto count = static_cast<int>(step.workers);
    std::vector<int> parts = library_ == Library::kMetis ? RunMetis(count) : RunScotch(count);
    MatchToWorkers(parts, step);
    owners_ = std::move(parts);
    workers_ = step.workers;
  }
  return {owners_.begin(), owners_.end()};
}

}  // namespace tessera::planner
