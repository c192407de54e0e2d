#include "orchestrator/planner/loads.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tessera::planner {
namespace {

// A new sample counts for one part in this many. With these, a worker's jitter is about three
// standard deviations of its smoothed load, which makes it the margin that a real gap must clear.
constexpr std::uint32_t kLoadWindow = 4;
constexpr std::uint32_t kJitterWindow = 16;

// How long to wait for the first trusted sample of a container before balancing without it.
constexpr Duration kWarmUp = std::chrono::seconds(10);

// Smoothing only ever approaches zero. A value below this has arrived.
constexpr double kNegligible = 1e-9;

// The plain mean of the first samples, and a moving average once `count` stops growing.
void Smooth(double& average, double sample, std::uint32_t count) {
  average += (sample - average) / count;
  if (average < kNegligible) average = 0;
}

}  // namespace

Loads::Loads(const telemetry::CostModel& cost, const Geometry& geometry)
    : cost_(cost), geometry_(geometry) {}

void Loads::Follow(const Fleet& fleet) {
  if (std::ranges::equal(containers_, fleet.placements, {}, &Container::key, &Placement::container))
    return;
  std::vector<Container> containers;
  containers.reserve(fleet.placements.size());
  auto known = containers_.begin();
  for (const Placement& placement : fleet.placements) {
    while (known != containers_.end() && known->key < placement.container) ++known;
    const bool stays = known != containers_.end() && known->key == placement.container;
    containers.push_back(stays ? *known : Container{.key = placement.container});
  }
  containers_ = std::move(containers);
}

absl::flat_hash_map<WorkerId, Loads::Report> Loads::NewReports(const Fleet& fleet,
                                                               const telemetry::Board& board,
                                                               Instant now) {
  absl::flat_hash_map<WorkerId, Report> reports;
  absl::flat_hash_map<WorkerId, Worker> present;
  for (const FleetWorker& member : fleet.workers) {
    Worker& worker = present[member.id] = workers_[member.id];
    const auto summary = board.SummaryOf(member.name, now);
    if (!summary || worker.last_post == now - summary->age) continue;
    worker.last_post = now - summary->age;
    reports[member.id] = {.worker = member.name, .truncated = summary->containers_truncated};
  }
  workers_ = std::move(present);
  return reports;
}

void Loads::Observe(const Fleet& fleet, const telemetry::Board& board, Instant now) {
  absl::flat_hash_map<WorkerId, Report> reports = NewReports(fleet, board, now);
  std::vector<telemetry::CostRow> rows(containers_.size());
  for (const telemetry::CostRow& row : board.CostRows(now)) {
    const std::optional<ContainerKey> key = geometry_.Find(row.row->id);
    if (const auto container = key ? fleet.Find(*key) : std::nullopt) rows[*container] = row;
  }

  warm_at_ = now;
  for (std::size_t index = 0; index < containers_.size(); ++index) {
    const Placement& placement = fleet.placements[index];
    if (placement.busy || placement.owner == kNoWorker) continue;
    Container& container = containers_[index];
    if (const auto entry = reports.find(placement.owner); entry != reports.end()) {
      Report& report = entry->second;
      const bool listed = rows[index].worker == report.worker;
      Sample(container, listed ? rows[index].row : nullptr, placement.owner, report);
    }
    if (!container.first_active) container.first_active = now;
    // Containers that come and go would otherwise put balancing off for ever.
    if (container.samples == 0 && TypeOf(container.key) == ContainerType::kAuthored)
      warm_at_ = std::max(warm_at_, *container.first_active + kWarmUp);
  }

  for (const auto& [id, report] : reports) {
    Worker& worker = workers_[id];
    worker.reports = std::min(worker.reports + 1, kJitterWindow);
    Smooth(worker.jitter, std::abs(report.change), worker.reports);
  }
}

void Loads::Sample(Container& container, const telemetry::ContainerRow* row, WorkerId owner,
                   Report& report) const {
  // An owner's first report may predate its lease, or cover a single cold tick.
  if (std::exchange(container.reporter, owner) != owner) {
    if (row != nullptr && container.samples == 0) container.cost = cost_.ContentCostOf(*row);
    return;
  }
  // Workers leave out empty containers, so a missing row says nothing only in a shortened list.
  if (row == nullptr && report.truncated) return;
  const double load = row != nullptr ? cost_.MeasuredLoadOf(*row) : 0;
  const double cost = row != nullptr ? cost_.ContentCostOf(*row) : 0;

  if (container.samples > 0) report.change += load - container.last_sample;
  container.last_sample = load;
  container.samples = std::min(container.samples + 1, kLoadWindow);
  container.measured = load > 0 || (cost == 0 && (container.measured || container.cost == 0));
  Smooth(container.load, load, container.samples);
  Smooth(container.cost, cost, container.samples);
}

void Loads::EstimateOrphans(const Fleet& fleet) {
  for (std::size_t index = 0; index < containers_.size(); ++index) {
    const Placement& placement = fleet.placements[index];
    if (placement.owner == kNoWorker && containers_[index].samples == 0) {
      containers_[index].cost = static_cast<double>(placement.saved_entities);
    }
  }
}

std::optional<double> Loads::LoadPerCost() const {
  double load = 0;
  double cost = 0;
  for (const Container& container : containers_) {
    if (!container.measured || container.load == 0) continue;
    load += container.load;
    cost += std::max(container.cost, 1.0);
  }
  if (load == 0) return std::nullopt;
  return load / cost;
}

std::vector<double> Loads::Weights() const {
  const std::optional<double> load_per_cost = LoadPerCost();
  std::vector<double> weights;
  weights.reserve(containers_.size());
  for (const Container& container : containers_) {
    weights.push_back(container.measured ? container.load
                                         : container.cost * load_per_cost.value_or(1));
  }
  return weights;
}

double Loads::BaseWeight() const { return LoadPerCost() ? 0 : cost_.base; }

double Loads::MeasuredLoadOf(Index container) const { return containers_[container].load; }

double Loads::JitterOf(WorkerId worker) const {
  const auto entry = workers_.find(worker);
  return entry != workers_.end() ? entry->second.jitter : 0;
}

}  // namespace tessera::planner
