#include "orchestrator/leases/sampling.h"

#include <utility>
#include <vector>

#include "orchestrator/leases/state.h"

namespace tessera::orchestrator {
namespace {

std::vector<History::ContainerPoint> SampleContainers(const Core& core) {
  const planner::Balancer& balancer = core.scheduler().balancer();
  std::vector<ContainerKey> containers = balancer.Heaviest(History::kHeaviestContainers);
  containers.insert(containers.end(), core.history().watched().begin(),
                    core.history().watched().end());
  std::vector<History::ContainerPoint> points;
  points.reserve(containers.size());
  for (const ContainerKey container : containers) {
    points.push_back({container, balancer.LoadOf(container)});
  }
  return points;
}

}  // namespace

void SampleHistory(Core& core, Instant now) {
  History::Totals totals{
      .unix_ms = ToUnixMs(core.WallTimeAt(now)),
      .imbalance = static_cast<float>(core.scheduler().balancer().imbalance()),
      .desired_workers = DescribeScaling(core).desired_workers(),
      .moves = static_cast<std::uint32_t>(core.mesh().moves().in_progress().size())};
  for (const Guide::Gateway* gateway : core.guide().Gateways()) {
    totals.clients += gateway->heartbeat.clients();
  }
  absl::btree_map<std::string, History::WorkerPoint> workers;
  for (const auto& [id, record] : core.mesh().ledger().workers()) {
    if (record.fenced()) continue;
    const v1::WorkerState worker = DescribeWorker(core, record, now);
    workers[worker.id()] = {static_cast<float>(worker.tick_ms()),
                            static_cast<float>(worker.load())};
    totals.entities += worker.entities();
    ++totals.living_workers;
  }
  core.history().Add(totals, workers);
  if (core.history().AreContainersDue()) {
    core.history().AddContainers(totals.unix_ms, SampleContainers(core));
  }
}

}  // namespace tessera::orchestrator
