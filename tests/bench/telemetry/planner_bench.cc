// Times each of the balancer's calls on 100,000 containers.

#include <cstdlib>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "orchestrator/planner/balancer.h"
#include "tessera/v1/world.pb.h"
#include "tests/bench/telemetry/cpu_time.h"

namespace tessera::planner {
namespace {

v1::WorldConfig Config() {
  v1::WorldConfig config;
  config.mutable_world()->set_tick_hz(60);
  config.mutable_planner()->set_policy("cost");
  config.mutable_planner()->set_tolerance(0.1);
  config.mutable_planner()->set_max_moves(32);
  v1::GridSpec& grid = *config.mutable_world()->mutable_geometry()->mutable_grid();
  grid.mutable_cell_size()->set_x(100);
  grid.mutable_cell_size()->set_y(100);
  grid.mutable_cell_size()->set_z(100);
  grid.set_cells_x(400);
  grid.set_cells_y(1);
  grid.set_cells_z(250);
  return config;
}

// Every worker posts random loads, and the first worker's are four times the others'.
absl::Status PostLoads(const Geometry& geometry, const Fleet& fleet, telemetry::Board& board,
                       Instant now) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> tick_ms(0, 0.1F);
  std::vector<telemetry::Document> documents(fleet.workers.size());
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    const std::size_t slot = Raw(fleet.placements[index].owner) - 1;
    documents[slot].containers.push_back({.id = geometry.IdOf(ContainerKey{index}),
                                          .tick_ms = tick_ms(random) * (slot == 0 ? 4.0F : 1.0F)});
  }
  const auto no_owner = [](std::string_view /*container*/) { return std::string_view(); };
  absl::Status status;
  for (std::size_t slot = 0; slot < documents.size(); ++slot) {
    documents[slot].worker = fleet.workers[slot].name;
    status.Update(
        board.Accept(std::move(documents[slot]), now, no_owner, telemetry::Standing::kRegistered));
  }
  return status;
}

bool Measure(std::uint64_t workers) {
  const v1::WorldConfig config = Config();
  const Geometry geometry = Geometry::Create(config.world().geometry()).value();
  const auto balancer = Balancer::Create(config, geometry).value();
  telemetry::Board board(config);
  Fleet fleet;
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    fleet.placements.push_back({.container = ContainerKey{index}});
  }
  for (std::uint64_t id = 1; id <= workers; ++id) {
    fleet.workers.push_back({.id = WorkerId{id}, .name = absl::StrCat("w", id)});
  }

  Instant now;
  std::vector<Assignment> plan;
  const auto place = [&] { plan = balancer->Place(fleet, board, now); };
  const double place_all_ms = CpuMillisecondsOf(place);
  for (const Assignment& move : plan) fleet.placements[Raw(move.container)].owner = move.to;
  plan = {};
  const double place_none_ms = CpuMillisecondsOf(place);

  double observe_ms = 0;
  for (int report = 0; report < 3; ++report) {
    now += std::chrono::seconds(1);
    if (!PostLoads(geometry, fleet, board, now).ok()) return false;
    observe_ms = CpuMillisecondsOf([&] { balancer->Observe(fleet, board, now); });
  }
  const double rebalance_ms = CpuMillisecondsOf(
      [&] { plan = balancer->Rebalance(fleet, board, now, /*asked_by_operator=*/true); });
  absl::PrintF(
      "%4d workers: place all %.1f ms, place none %.2f ms, observe %.1f ms, "
      "rebalance %.1f ms (%d moves)\n",
      workers, place_all_ms, place_none_ms, observe_ms, rebalance_ms, plan.size());
  return true;
}

int Run() {
  absl::PrintF("The planner on 100,000 containers, CPU time\n");
  return Measure(10) && Measure(1000) ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace tessera::planner

int main() { return tessera::planner::Run(); }
