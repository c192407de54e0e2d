#include "orchestrator/planner/replay.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "tessera/v1/world.pb.h"

namespace tessera::planner {
namespace {

// A flat world's trace may give no height, but a box needs one.
constexpr double kLeastSize = 0.01;
// Sums of loads have to fit a float.
constexpr double kLargestLoad = 1e18;

void Write(const Vec3& vector, v1::Vector& message) {
  message.set_x(vector.x);
  message.set_y(vector.y);
  message.set_z(vector.z);
}

absl::StatusOr<Geometry> GeometryOf(const TraceHeader& header) {
  v1::GeometrySpec spec;
  for (const TraceHeader::Container& container : header.containers) {
    v1::BoxSpec& box = *spec.add_boxes();
    // A recorded id may be one that a world file cannot give.
    box.set_id(absl::StrCat("container", spec.boxes_size() - 1));
    Write(container.center, *box.mutable_center());
    const Vec3& size = container.size;
    Write(
        {std::max(size.x, kLeastSize), std::max(size.y, kLeastSize), std::max(size.z, kLeastSize)},
        *box.mutable_size());
  }
  return Geometry::Create(spec);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Replay>> Replay::Create(const TraceHeader& header,
                                                       v1::WorldConfig config,
                                                       std::optional<double> capacity) {
  // Nobody would read the overloads that it flags.
  config.mutable_cost()->set_capacity_saturation(0);
  TESSERA_ASSIGN_OR_RETURN(Geometry geometry, GeometryOf(header));
  std::unique_ptr<Replay> replay(new Replay(header, config, std::move(geometry)));
  TESSERA_ASSIGN_OR_RETURN(replay->balancer_, Balancer::Create(config, replay->geometry_));
  replay->capacity_ = capacity;
  return replay;
}

Replay::Replay(const TraceHeader& header, const v1::WorldConfig& config, Geometry geometry)
    : header_(header),
      geometry_(std::move(geometry)),
      board_(config),
      interval_(FromSeconds(config.planner().interval_seconds())) {
  for (std::uint64_t key = 0; key < header.containers.size(); ++key) {
    fleet_.placements.push_back({.container = ContainerKey{key}});
  }
  sample_.readings.resize(header.containers.size());
}

void Replay::ResizeFleet(std::uint32_t workers) {
  for (std::size_t slot = fleet_.workers.size(); slot < workers; ++slot) {
    fleet_.workers.push_back({.id = WorkerId{slot + 1}, .name = absl::StrCat(slot)});
  }
  for (FleetWorker& worker : std::span(fleet_.workers).subspan(workers)) {
    worker.leaving = true;
    worker.accepting = false;
  }
}

void Replay::Apply(std::vector<Assignment> plan) {
  for (Assignment& assignment : plan) {
    fleet_.placements[Raw(assignment.container)].owner = assignment.to;
    if (assignment.from != kNoWorker)
      balancer_->NoteMove(assignment.container, now_, std::move(assignment.reason));
  }
}

std::vector<Slot> Replay::Step(const TraceStep& step) {
  now_ += interval_;
  ResizeFleet(step.workers);
  const double total = std::accumulate(step.load.begin(), step.load.end(), 0.0);
  if (!capacity_ && total > 0) capacity_ = 2 * total / step.workers;
  for (Index index = 0; index < step.load.size(); ++index) {
    const double load = std::min(step.load[index] / capacity_.value_or(1), kLargestLoad);
    sample_.readings[index] = {.fresh = true, .load = {.simulation = static_cast<float>(load)}};
  }
  sample_.seams.clear();
  for (std::size_t link = 0; link < step.traffic.size(); ++link) {
    const auto [a, b] = header_.links[link];
    if (step.traffic[link] > 0) sample_.seams.push_back({a, b, step.traffic[link]});
  }
  balancer_->Observe(fleet_, sample_, board_, now_);

  // As in a mesh, a pass that places containers does not also balance.
  std::vector<Assignment> plan = balancer_->Place(fleet_, board_, now_);
  if (plan.empty()) plan = balancer_->Rebalance(fleet_, board_, now_, /*asked_by_operator=*/false);
  Apply(std::move(plan));
  fleet_.workers.resize(step.workers);
  return fleet_.Owners();
}

void Score::Add(const TraceStep& step, std::vector<Slot> owners) {
  if (!owners_.empty()) {
    std::vector<double> by_worker(workers_);
    double load = 0;
    double moved = 0;
    for (Index index = 0; index < owners.size(); ++index) {
      by_worker[owners_[index]] += step.load[index];
      load += step.load[index];
      if (owners[index] != owners_[index]) moved += step.load[index];
    }
    double traffic = 0;
    double cut = 0;
    for (std::size_t link = 0; link < step.traffic.size(); ++link) {
      const auto [a, b] = header_.links[link];
      traffic += step.traffic[link];
      if (owners_[a] != owners_[b]) cut += step.traffic[link];
    }
    ++steps_;
    peak_ += load > 0 ? std::ranges::max(by_worker) * workers_ / load : 1;
    if (load > 0) moved_ += moved / load;
    if (traffic > 0) cut_ += cut / traffic;
  }
  owners_ = std::move(owners);
  workers_ = step.workers;
}

}  // namespace tessera::planner
