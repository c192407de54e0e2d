#include "orchestrator/leases/history.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

namespace tessera::orchestrator {
namespace {

template <typename Item>
void PushWithin(std::size_t most, std::deque<Item>& items, Item item) {
  if (items.size() == most) items.pop_front();
  items.push_back(std::move(item));
}

}  // namespace

void History::Add(const Totals& totals, const absl::btree_map<std::string, WorkerPoint>& workers) {
  ++added_;
  PushWithin(kMaxSamples, totals_, totals);
  for (const auto& [name, point] : workers) workers_.try_emplace(name);
  for (auto& [name, series] : workers_) {
    const auto living = workers.find(name);
    const bool absent = living == workers.end();
    PushWithin(kMaxSamples, series.points, absent ? WorkerPoint() : living->second);
    series.samples_absent = absent ? series.samples_absent + 1 : 0;
  }
  ForgetAbsentWorkers();
}

// Those of which no sample is left, and those that have been away longest if there are too many.
void History::ForgetAbsentWorkers() {
  std::vector<std::pair<std::size_t, std::string>> absent;
  for (const auto& [name, series] : workers_) {
    if (series.samples_absent > 0) absent.emplace_back(series.samples_absent, name);
  }
  std::ranges::sort(absent);
  for (std::size_t rank = 0; rank < absent.size(); ++rank) {
    const auto& [samples, name] = absent[rank];
    if (rank >= kMaxAbsentWorkers || samples >= kMaxSamples) workers_.erase(name);
  }
}

void History::AddContainers(std::int64_t unix_ms, std::vector<ContainerPoint> points) {
  std::ranges::sort(points, {}, &ContainerPoint::container);
  points.shrink_to_fit();
  PushWithin(kMaxContainerSamples, containers_, {unix_ms, std::move(points)});
}

void History::Watch(ContainerKey container) {
  std::erase(watched_, container);
  PushWithin(kMaxWatched, watched_, container);
}

v1::GetHistoryResponse History::Describe(std::int64_t after_unix_ms) const {
  v1::GetHistoryResponse response;
  for (const Totals& totals : totals_) {
    if (totals.unix_ms <= after_unix_ms) continue;
    response.add_unix_ms(totals.unix_ms);
    response.add_imbalance(totals.imbalance);
    response.add_entities(totals.entities);
    response.add_clients(totals.clients);
    response.add_living_workers(totals.living_workers);
    response.add_desired_workers(totals.desired_workers);
    response.add_moves(totals.moves);
  }
  for (const auto& [name, series] : workers_) {
    v1::WorkerHistory& worker = *response.add_workers();
    worker.set_worker(name);
    const std::size_t count = std::min<std::size_t>(series.points.size(), response.unix_ms_size());
    for (const WorkerPoint& point :
         series.points | std::views::drop(series.points.size() - count)) {
      worker.add_tick_ms(point.tick_ms);
      worker.add_load(point.load);
    }
  }
  return response;
}

v1::GetContainerHistoryResponse History::Describe(ContainerKey container,
                                                  std::int64_t after_unix_ms) const {
  v1::GetContainerHistoryResponse response;
  for (const auto& [unix_ms, points] : containers_) {
    if (unix_ms <= after_unix_ms) continue;
    const auto point = std::ranges::lower_bound(points, container, {}, &ContainerPoint::container);
    if (point == points.end() || point->container != container) continue;
    response.add_unix_ms(unix_ms);
    response.add_simulation_load(point->load.simulation);
    response.add_replication_load(point->load.replication);
    response.add_gateway_load(point->load.gateway);
  }
  return response;
}

}  // namespace tessera::orchestrator
