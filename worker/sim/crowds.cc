#include "worker/sim/crowds.h"

#include <algorithm>
#include <functional>

#include "absl/container/flat_hash_map.h"
#include "worker/sim/world.h"

namespace tessera::worker {
namespace {

constexpr std::size_t kMostCrowds = 3;
constexpr std::size_t kMostPoints = 256;
// Of a tick's period. The least that `planner.split_load` can be.
constexpr double kLeastShare = 0.001;

double WeightOf(const Table& table) {
  if (!table.is_awake()) return 0;
  return std::clamp(table.layout().kind->cost_weight, 0.0, kMaxCostWeight);
}

class CrowdSampler {
 public:
  explicit CrowdSampler(World& world) : world_(world) {}

  // One point at each equal step through the entities' weights, so all points weigh the same.
  CrowdSample Sample(const OpenContainer& container) {
    double weight = 0;
    std::size_t entities = 0;
    container.contents.ForEachTable([&](const Table& table) {
      weight += WeightOf(table) * static_cast<double>(table.size());
      if (WeightOf(table) > 0) entities += table.size();
    });
    CrowdSample crowd{.container = container.key};
    if (entities == 0) return crowd;
    const double step = weight / static_cast<double>(std::min(entities, kMostPoints));
    double next = step / 2;
    container.contents.ForEachTable([&](const Table& table) {
      const double table_weight = WeightOf(table) * static_cast<double>(table.size());
      for (; next < table_weight; next += step) {
        const auto row =
            std::min(static_cast<std::size_t>(next / WeightOf(table)), table.size() - 1);
        const std::optional<Resident> resident = world_.residents.Find(table.ids()[row]);
        if (!resident) continue;
        const CrowdPoint point = PointOf(*resident);
        if (IsFinite(point.position)) crowd.points.push_back(point);
      }
      next -= table_weight;
    });
    return crowd;
  }

 private:
  // What no cut can part is put at one position.
  CrowdPoint PointOf(Resident resident) {
    CrowdPoint point;
    while (!resident.floor().is_ground()) {
      const std::optional<Resident> carrier = world_.residents.Find(resident.floor().key().carrier);
      if (!carrier) break;
      resident = *carrier;
      point.bond = CrowdPoint::Bond::kCarrier;
    }
    point.position = resident.floor().ToWorld(resident.position());
    if (const GroupId group = GroupOf(resident); group != kNoGroup) {
      point = {group_positions_.try_emplace(group, point.position).first->second,
               CrowdPoint::Bond::kGroup};
    }
    return point;
  }

  World& world_;
  absl::flat_hash_map<GroupId, Vec3> group_positions_;
};

}  // namespace

std::vector<CrowdSample> SampleCrowds(World& world, std::span<const ContainerSample> containers) {
  std::vector<std::pair<Duration, ContainerKey>> heaviest;
  for (const ContainerSample& sample : containers) {
    const Duration time = sample.tick_time.value_or(Duration::zero());
    if (ScopeOf(sample.container) == kPublicScope &&
        ToSeconds(time) * world.tick_hz >= kLeastShare) {
      heaviest.emplace_back(time, sample.container);
    }
  }
  std::ranges::sort(heaviest, std::greater());
  heaviest.resize(std::min(heaviest.size(), kMostCrowds));
  std::vector<CrowdSample> crowds;
  crowds.reserve(heaviest.size());
  for (const auto& [time, container] : heaviest) {
    crowds.push_back(CrowdSampler(world).Sample(*world.residents.FindContainer(container)));
  }
  return crowds;
}

}  // namespace tessera::worker
