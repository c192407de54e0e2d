// A pretend mesh on a square grid, whose workers report the loads that a test sets.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/planner/balancer.h"

namespace tessera::planner {

inline constexpr std::size_t kMaxMoves = 8;
inline constexpr double kTolerance = 0.1;
inline constexpr int kCooldownSeconds = 10;

// A tick period of 20 ms, a capacity limit of 0.9 and a target utilization of 0.7.
v1::WorldConfig TestConfig();

class TestMesh {
 public:
  // Every container starts as an orphan. Workers are numbered from 1.
  TestMesh(std::uint32_t side, int workers, std::uint32_t seed = 1);

  WorkerId AddWorker();
  void Drain(WorkerId worker);
  void Kill(WorkerId worker);

  void Hold(std::uint32_t container, Duration duration);
  // The first worker reports a cohesion group in these containers.
  void Bind(const std::vector<std::uint32_t>& containers);

  // One second: the workers that are not silent post, and the balancer observes.
  void Report(int times = 1);
  // These apply the plan at once, and return it.
  std::vector<Assignment> Place();
  std::vector<Assignment> Rebalance(bool asked_by_operator = false);
  // Passes two seconds apart. Returns how many moves they made.
  std::size_t Run(int passes);

  WorkerId& OwnerOf(std::uint32_t container) { return fleet.placements[container].owner; }
  std::string IdOf(std::uint32_t container) const { return geometry.IdOf(ContainerKey{container}); }
  int CountOn(WorkerId worker) const;
  double TickMsOn(WorkerId worker) const;
  // How many workers own anything.
  int WorkersInUse() const;
  // By the loads that were set, without noise.
  double TrueImbalance() const;
  // How many pairs of neighbours are on different workers.
  int Seams() const;

  Explanation Explain(std::uint32_t container) const;

  Geometry geometry;
  telemetry::Board board;
  std::unique_ptr<Balancer> balancer;
  Fleet fleet;
  Instant now{std::chrono::hours(1)};
  std::mt19937 random;

  // By container. One with neither is left out of its worker's document.
  std::vector<double> tick_ms;
  std::vector<std::uint32_t> bots;
  // A reading is off by up to this share for its worker, and again for its container.
  double noise = 0;
  // By container, as a share of a worker's link.
  std::map<std::uint32_t, double> replication;
  // Entities a second, from one container to another.
  std::map<std::pair<std::uint32_t, std::uint32_t>, float> traffic;
  // The first worker adds these rows to its own.
  std::vector<telemetry::ContainerRow> extra_rows;
  bool truncated = false;
  std::set<WorkerId> silent;
  std::vector<telemetry::CohesionRow> groups;
  std::vector<telemetry::PortalLinkRow> links;

 private:
  telemetry::Document DocumentOf(const FleetWorker& worker);
  std::vector<Assignment> Apply(std::vector<Assignment> plan);

  std::uint64_t workers_added_ = 0;
};

}  // namespace tessera::planner
