// What the map is drawn from, copied out of the core so that the drawing needs none of its time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "orchestrator/leases/core.h"
#include "orchestrator/leases/shut_portals.h"

namespace tessera::orchestrator {

struct MapSnapshot {
  static constexpr std::size_t kMaxMoves = 1024;

  struct Worker {
    WorkerId id;
    std::string name;
    bool fenced = false;
  };

  struct Move {
    planner::Assignment assignment;
    v1::LeaseStage stage;
  };

  Instant now;
  WallTime wall_time;
  Tick tick{};
  Geometry geometry;
  telemetry::CostModel cost;
  // See Demand::live.
  std::vector<ContainerKey> live;
  Tenancy tenancy;
  // By name.
  std::vector<Worker> workers;
  std::vector<telemetry::Posting> postings;
  std::vector<telemetry::Hold> holds;
  std::vector<Steering::Pin> pins;
  std::vector<ShutPortal> shut_portals;
  std::vector<ContainerKey> moving;
  // The first kMaxMoves of them.
  std::vector<Move> moves;
  std::vector<std::string> quarantined;
  std::vector<ContainerKey> at_capacity;
};

// On the core's thread. The result may go to any other.
MapSnapshot TakeMapSnapshot(const Core& core, Instant now);

}  // namespace tessera::orchestrator
