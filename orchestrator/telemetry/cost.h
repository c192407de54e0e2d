// How much of a worker's capacity a container takes.
#pragma once

#include <string_view>

#include "orchestrator/telemetry/document.h"

namespace tessera {
namespace v1 {
class WorldConfig;
}

namespace telemetry {

struct Saturation {
  // The largest component, as a share of its budget. It can exceed 1.
  float share = 0;
  // "simulation", "replication" or "gateway".
  std::string_view dominant;
};

// Each component as a share of its budget.
struct Usage {
  float simulation = 0;
  float replication = 0;
  float gateway = 0;
};

struct CostModel {
  static CostModel From(const v1::WorldConfig& config);

  // From `tickMs`, as /api/cost shows it.
  Saturation SaturationOf(const ContainerRow& row) const;

  // From FineTickMs.
  Usage UsageOf(const ContainerRow& row) const;

  bool AtCapacity(float saturation) const;

  // The count formula, or the reported `cost`. Neither includes the base cost.
  double ContentCostOf(const ContainerRow& row) const;

  double tick_period_ms = 0;
  double link_bytes_per_second = 0;
  double capacity_saturation = 0;
  double base = 0;
  double player = 0;
  double bot = 0;
  double server_driven = 0;
  double other = 0;
};

}  // namespace telemetry
}  // namespace tessera
