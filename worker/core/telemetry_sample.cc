#include "worker/core/telemetry_sample.h"

#include <algorithm>
#include <utility>

namespace tessera::worker {
namespace {

// Riders of one deck come one after another, and share its id.
std::int16_t AddText(std::string_view text, std::vector<std::string>& texts) {
  if (texts.empty() || texts.back() != text) texts.emplace_back(text);
  return static_cast<std::int16_t>(texts.size() - 1);
}

void ListEntity(const EntitySample& entity, ContainerKey container, TelemetrySample& sample) {
  ListedEntity& listed = sample.entities.emplace_back();
  listed.id = entity.id;
  listed.container = container;
  listed.position = entity.position;
  listed.yaw_degrees = static_cast<float>(entity.yaw_degrees);
  if (entity.carrier != EntityId{}) listed.deck = AddText(entity.container, sample.texts);
  if (entity.carries) {
    listed.kind = 'v';
  } else if (const std::optional<SessionKind> session = SessionKindOf(entity.traits)) {
    listed.kind = session == SessionKind::kBot ? 'b' : 'p';
    listed.name = AddText(entity.traits->character().name(), sample.texts);
  } else if (entity.presence != v1::PRESENCE_AWAKE) {
    listed.kind = 'o';
  }
}

// With too many entities, each container shows its share, so that the map is thinned evenly.
void ListEntities(const Simulation& simulation, TelemetrySample& sample) {
  constexpr std::size_t kMost = TelemetrySample::kMaxEntities;
  sample.entities.reserve(std::min(sample.entity_count, kMost));
  std::size_t passed = 0;
  for (const ContainerSample& container : sample.world.containers) {
    passed += container.occupancy.total();
    for (const CarriedSample& carried : container.carried) passed += carried.occupancy.total();
    const std::size_t quota =
        std::min(passed * kMost / std::max(sample.entity_count, kMost), kMost);
    if (sample.entities.size() == quota) continue;
    simulation.VisitEntities(container.container, [&](const EntitySample& entity) {
      if (entity.presence != v1::PRESENCE_ENDED) ListEntity(entity, container.container, sample);
      return sample.entities.size() < quota;
    });
  }
}

}  // namespace

TelemetrySample SampleTelemetry(TelemetryCounts counts, const Geometry& geometry,
                                const Holdings& holdings, Simulation& simulation) {
  TelemetrySample sample{.counts = std::move(counts),
                         .geometry = geometry,
                         .world = simulation.Sample(),
                         .entity_count = simulation.entity_count()};
  for (const auto& [container, holding] : holdings.all()) {
    if (holding.prepared) sample.prepared.push_back(container);
  }
  if (sample.counts.detail) ListEntities(simulation, sample);
  return sample;
}

}  // namespace tessera::worker
