// A gateway's Prometheus series.
#pragma once

#include "common/http/metrics.h"
#include "gateway/sessions/core.h"
#include "gateway/shell/listener.h"

namespace tessera::gateway {

struct GatewayStats {
  CoreStats core;
  ListenerStats listener;
  bool has_orchestrator = false;
};

void WriteMetrics(const GatewayStats& stats, MetricsSink& sink);

}  // namespace tessera::gateway
