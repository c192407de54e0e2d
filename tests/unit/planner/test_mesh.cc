#include "tests/unit/planner/test_mesh.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "tessera/v1/world.pb.h"

namespace tessera::planner {
namespace {

Geometry Grid(std::uint32_t side) {
  v1::GeometrySpec spec;
  v1::GridSpec& grid = *spec.mutable_grid();
  grid.mutable_cell_size()->set_x(100);
  grid.mutable_cell_size()->set_y(100);
  grid.mutable_cell_size()->set_z(100);
  grid.set_cells_x(side);
  grid.set_cells_y(1);
  grid.set_cells_z(side);
  v1::ScopeSpec& scope = *spec.add_scopes();
  scope.set_name("cellar");
  scope.add_boxes()->set_id("hall");
  *scope.mutable_boxes(0)->mutable_size() = grid.cell_size();
  return Geometry::Create(spec).value();
}

}  // namespace

v1::WorldConfig TestConfig() {
  v1::WorldConfig config;
  config.mutable_world()->set_tick_hz(50);
  v1::PlannerSettings& planner = *config.mutable_planner();
  planner.set_policy("cost");
  planner.set_tolerance(kTolerance);
  planner.set_max_moves(kMaxMoves);
  planner.set_cooldown_seconds(kCooldownSeconds);
  planner.set_target_utilization(0.7);
  planner.set_shrink_seconds(60);
  v1::CostSettings& cost = *config.mutable_cost();
  cost.set_link_bytes_per_second(12'500'000);
  cost.set_capacity_saturation(0.9);
  cost.set_base(1);
  cost.set_bot(2);
  return config;
}

TestMesh::TestMesh(std::uint32_t side, int workers, std::uint32_t seed)
    : geometry(Grid(side)),
      board(TestConfig()),
      balancer(Balancer::Create(TestConfig(), geometry).value()),
      random(seed),
      tick_ms(geometry.size()),
      bots(geometry.size()) {
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    fleet.placements.push_back({.container = ContainerKey{index}});
  }
  for (int count = 0; count < workers; ++count) AddWorker();
}

WorkerId TestMesh::AddWorker() {
  const WorkerId id{++workers_added_};
  fleet.workers.push_back({.id = id, .name = "w" + std::to_string(Raw(id))});
  return id;
}

void TestMesh::Drain(WorkerId worker) {
  FleetWorker& member = *std::ranges::find(fleet.workers, worker, &FleetWorker::id);
  member.leaving = true;
  member.accepting = false;
}

void TestMesh::Kill(WorkerId worker) {
  const auto member = std::ranges::find(fleet.workers, worker, &FleetWorker::id);
  board.Forget(member->name);
  fleet.workers.erase(member);
  for (Placement& placement : fleet.placements) {
    if (placement.owner == worker) placement.owner = kNoWorker;
  }
}

void TestMesh::Hold(std::uint32_t container, Duration duration) {
  board.SetOperatorHold(geometry.IdOf(ContainerKey{container}), now + duration);
}

void TestMesh::Bind(const std::vector<std::uint32_t>& containers) {
  telemetry::CohesionRow& row = groups.emplace_back();
  row.group = groups.size();
  for (const std::uint32_t container : containers) {
    row.containers.push_back(geometry.IdOf(ContainerKey{container}));
  }
}

telemetry::Document TestMesh::DocumentOf(const FleetWorker& worker) {
  std::uniform_real_distribution<double> error(1 - noise, 1 + noise);
  const double worker_error = error(random);
  telemetry::Document document{.worker = worker.name, .containers_truncated = truncated};
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    const double link_share = replication.contains(index) ? replication[index] : 0;
    const bool empty = tick_ms[index] == 0 && bots[index] == 0 && link_share == 0;
    if (OwnerOf(index) != worker.id || empty) continue;
    document.containers.push_back({
        .id = geometry.IdOf(ContainerKey{index}),
        .bots = bots[index],
        .tick_ns = static_cast<float>(tick_ms[index] * 1e6 * worker_error * error(random)),
        .bytes_out = static_cast<std::uint64_t>(link_share * 12'500'000),
    });
  }
  for (const auto& [ends, per_second] : traffic) {
    if (OwnerOf(ends.first) != worker.id) continue;
    document.seams.push_back(
        {IdOf(ends.first), IdOf(ends.second), static_cast<float>(per_second * error(random))});
  }
  if (worker.id == fleet.workers.front().id) {
    document.containers.insert(document.containers.end(), extra_rows.begin(), extra_rows.end());
    document.cohesion = groups;
    document.portal_links = links;
  }
  return document;
}

void TestMesh::Report(int times) {
  const auto no_owner = [](std::string_view /*container*/) { return std::string_view(); };
  for (int count = 0; count < times; ++count) {
    now += std::chrono::seconds(1);
    for (const FleetWorker& worker : fleet.workers) {
      if (silent.contains(worker.id)) continue;
      EXPECT_TRUE(
          board.Accept(DocumentOf(worker), now, no_owner, telemetry::Standing::kRegistered).ok());
    }
    balancer->Observe(fleet, board, now);
  }
}

std::vector<Assignment> TestMesh::Apply(std::vector<Assignment> plan) {
  std::set<ContainerKey> moved;
  for (const Assignment& move : plan) {
    Placement& placement = fleet.placements.at(fleet.IndexOf(move.container));
    const auto taker = std::ranges::find(fleet.workers, move.to, &FleetWorker::id);
    EXPECT_TRUE(taker != fleet.workers.end() && taker->accepting);
    EXPECT_TRUE(moved.insert(move.container).second);
    EXPECT_FALSE(placement.busy);
    EXPECT_EQ(move.from, placement.owner);
    EXPECT_NE(move.from, move.to);
    EXPECT_NE(move.reason, "");
    placement.owner = move.to;
    if (move.from != kNoWorker) balancer->NoteMove(move.container, now, move.reason);
  }
  return plan;
}

std::vector<Assignment> TestMesh::Place() { return Apply(balancer->Place(fleet, board, now)); }

std::vector<Assignment> TestMesh::Rebalance(bool asked_by_operator) {
  return Apply(balancer->Rebalance(fleet, board, now, asked_by_operator));
}

std::size_t TestMesh::Run(int passes) {
  std::size_t moves = 0;
  for (int pass = 0; pass < passes; ++pass) {
    Report(2);
    moves += Rebalance().size();
  }
  return moves;
}

int TestMesh::CountOn(WorkerId worker) const {
  return static_cast<int>(std::ranges::count(fleet.placements, worker, &Placement::owner));
}

int TestMesh::WorkersInUse() const {
  return static_cast<int>(std::ranges::count_if(
      fleet.workers, [&](const FleetWorker& worker) { return CountOn(worker.id) > 0; }));
}

Explanation TestMesh::Explain(std::uint32_t container) const {
  return balancer->Explain(ContainerKey{container}, fleet, board, now).value();
}

double TestMesh::TickMsOn(WorkerId worker) const {
  double total = 0;
  for (std::size_t index = 0; index < tick_ms.size(); ++index) {
    if (fleet.placements[index].owner == worker) total += tick_ms[index];
  }
  return total;
}

double TestMesh::TrueImbalance() const {
  double busiest = 0;
  for (const FleetWorker& worker : fleet.workers) busiest = std::max(busiest, TickMsOn(worker.id));
  return busiest * static_cast<double>(fleet.workers.size()) /
         std::reduce(tick_ms.begin(), tick_ms.end());
}

int TestMesh::Seams() const {
  int seams = 0;
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    for (const ContainerKey neighbour : geometry.NeighboursOf(ContainerKey{index})) {
      if (fleet.placements[index].owner < fleet.placements[Raw(neighbour)].owner) ++seams;
    }
  }
  return seams;
}

}  // namespace tessera::planner
