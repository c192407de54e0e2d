#include "gateway/client/scene.h"

#include <algorithm>
#include <utility>

namespace tessera::client {
namespace {

constexpr std::size_t kMaxEntities = std::size_t{1} << 20;

}  // namespace

Scene::Region* Scene::FindRegion(std::uint64_t handle) {
  const auto found = regions_.find(handle);
  return found == regions_.end() ? nullptr : &found->second;
}

Scene::Region& Scene::Open(std::uint64_t handle, const Vec3& center, Tick tick) {
  Region& region = regions_[handle];
  Empty(region, Parting::kMayTurnUp);
  region.center = center;
  region.tick = tick;
  return region;
}

void Scene::Close(std::uint64_t handle) {
  if (Region* region = FindRegion(handle)) Empty(*region, Parting::kAtOnce);
  regions_.erase(handle);
}

void Scene::CloseAll() {
  while (!regions_.empty()) Close(regions_.begin()->first);
  for (const auto& [id, since] : unsettled_) entities_.at(id).parting = Parting::kAtOnce;
}

void Scene::Empty(Region& region, Parting parting) {
  while (!region.slots.empty()) Leave(region, region.slots.begin()->first, parting);
}

bool Scene::Enter(Region& region, std::uint64_t slot, Replica replica) {
  Leave(region, slot, Parting::kAtOnce);
  if (seat_count_ >= kMaxEntities || entities_.size() >= 2 * kMaxEntities) return false;
  Entity& entity = entities_[replica.id];
  if (!entity.is_announced) unsettled_.try_emplace(replica.id);
  if (std::ranges::count(entity.seats, &region, &Seat::region) > 0) return false;
  region.slots[slot] = std::make_unique<Seat>(Seat{std::move(replica), region.center, &region});
  entity.seats.push_back(region.slots[slot].get());
  entity.vacated.reset();
  ++seat_count_;
  return true;
}

void Scene::Leave(Region& region, std::uint64_t slot, Parting parting) {
  auto node = region.slots.extract(slot);
  if (!node) return;
  --seat_count_;
  const EntityId id = node.mapped()->replica.id;
  Entity& entity = entities_.at(id);
  std::erase(entity.seats, node.mapped().get());
  if (!entity.seats.empty()) return;
  entity.vacated = std::move(node.mapped());
  entity.vacated->region = nullptr;
  entity.parting = parting;
  unsettled_[id].reset();
}

void Scene::Settle(Tick tick, bool is_complete, double patience) {
  entered_.clear();
  left_.clear();
  for (auto [id, since] : std::exchange(unsettled_, {})) {
    Entity& entity = entities_.at(id);
    if (!entity.seats.empty()) {
      if (!std::exchange(entity.is_announced, true)) entered_.push_back(id);
      continue;
    }
    const Tick missing_since = since.value_or(tick);
    const bool is_awaited = entity.is_announced && entity.parting == Parting::kMayTurnUp &&
                            !is_complete &&
                            static_cast<double>(Raw(tick) - Raw(missing_since)) < patience;
    if (is_awaited) {
      unsettled_[id] = missing_since;
      continue;
    }
    if (entity.is_announced) left_.push_back(id);
    entities_.erase(id);
  }
}

const Scene::Seat* Scene::Find(EntityId id) const {
  const auto found = entities_.find(id);
  if (found == entities_.end()) return nullptr;
  const Entity& entity = found->second;
  if (entity.seats.empty()) return entity.vacated.get();
  return std::ranges::max(entity.seats, {}, [](const Seat* seat) { return seat->region->tick; });
}

std::vector<EntityId> Scene::Ids() const {
  std::vector<EntityId> ids;
  ids.reserve(entities_.size());
  for (const auto& [id, entity] : entities_) ids.push_back(id);
  return ids;
}

}  // namespace tessera::client
