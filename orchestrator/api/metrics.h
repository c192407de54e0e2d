// The orchestrator's Prometheus series.
#pragma once

#include "common/http/metrics.h"
#include "orchestrator/api/leader.h"

namespace tessera::orchestrator {

// Series are labelled by worker at most, never by container or by an unregistered poster.
void WriteMetrics(Leader& leader, MetricsSink& sink);

}  // namespace tessera::orchestrator
