#include "orchestrator/telemetry/cost.h"

#include <algorithm>

#include "tessera/v1/world.pb.h"

namespace tessera::telemetry {
namespace {

float ShareOf(float used, double budget) {
  return budget > 0 ? used / static_cast<float>(budget) : 0;
}

}  // namespace

CostModel CostModel::From(const v1::WorldConfig& config) {
  const double tick_hz = config.world().tick_hz();
  const v1::CostSettings& cost = config.cost();
  return {
      .tick_period_ms = tick_hz > 0 ? 1000 / tick_hz : 0,
      .link_bytes_per_second = cost.link_bytes_per_second(),
      .capacity_saturation = cost.capacity_saturation(),
      .base = cost.base(),
      .player = cost.player(),
      .bot = cost.bot(),
      .server_driven = cost.server_driven(),
      .other = cost.other(),
  };
}

Saturation CostModel::SaturationOf(const ContainerRow& row) const {
  const Saturation simulation{ShareOf(row.tick_ms, tick_period_ms), "simulation"};
  const Saturation replication{ShareOf(static_cast<float>(row.bytes_out), link_bytes_per_second),
                               "replication"};
  const Saturation gateway{ShareOf(static_cast<float>(row.gateway_bytes), link_bytes_per_second),
                           "gateway"};
  // Of equals, the first is chosen.
  return std::ranges::max({simulation, replication, gateway}, {}, &Saturation::share);
}

Usage CostModel::UsageOf(const ContainerRow& row) const {
  return {ShareOf(row.FineTickMs(), tick_period_ms),
          ShareOf(static_cast<float>(row.bytes_out), link_bytes_per_second),
          ShareOf(static_cast<float>(row.gateway_bytes), link_bytes_per_second)};
}

bool CostModel::AtCapacity(float saturation) const {
  return capacity_saturation > 0 && saturation >= static_cast<float>(capacity_saturation);
}

double CostModel::ContentCostOf(const ContainerRow& row) const {
  if (row.cost) return *row.cost;
  return player * row.players + bot * row.bots + server_driven * row.server_driven +
         other * row.other;
}

}  // namespace tessera::telemetry
