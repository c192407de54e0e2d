#include "gateway/client/scene.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace tessera::client {
namespace {

constexpr std::size_t kMaxEntities = std::size_t{1} << 20;
constexpr std::size_t kMaxWaitingCorrections = 32;

// False if the result is out of range.
bool AddTo(internal::Steps& steps, const std::array<std::int64_t, 3>& change) {
  for (std::size_t axis = 0; axis < steps.size(); ++axis) {
    const std::int64_t sum = steps[axis] + change[axis];
    if (static_cast<double>(std::abs(sum)) > internal::kMostSteps) return false;
    steps[axis] = static_cast<std::int32_t>(sum);
  }
  return true;
}

bool ApplyTo(internal::Motion& motion, const Scene::Correction& correction, double tick_hz) {
  internal::Course course{.position = internal::StepsAt(motion, correction.tick, tick_hz),
                          .velocity = motion.course.velocity,
                          .yaw = correction.yaw.value_or(motion.course.yaw)};
  const bool is_in_range =
      AddTo(course.position, correction.position) && AddTo(course.velocity, correction.velocity);
  motion = internal::Motion::From(course, correction.tick);
  return is_in_range;
}

}  // namespace

Scene::Region* Scene::FindRegion(std::uint64_t handle) {
  return handle < regions_.size() && regions_[handle].is_open ? &regions_[handle] : nullptr;
}

Scene::Region& Scene::Open(std::uint64_t handle, const Vec3& center, Tick tick) {
  if (handle >= regions_.size()) regions_.resize(handle + 1);
  Empty(regions_[handle], Parting::kMayTurnUp);
  return regions_[handle] = {.tick = tick, .is_open = true, .center = center};
}

void Scene::Close(std::uint64_t handle) {
  if (Region* region = FindRegion(handle)) Empty(*region, Parting::kAtOnce);
}

void Scene::CloseAll() {
  for (Region& region : regions_) Empty(region, Parting::kAtOnce);
  regions_.clear();
  for (const auto& [id, since] : unsettled_) entities_.at(id).parting = Parting::kAtOnce;
}

void Scene::Empty(Region& region, Parting parting) {
  ApplyCorrections();
  for (std::size_t slot = 0; slot < region.slots.size(); ++slot) Leave(region, slot, parting);
  slot_count_ -= region.slots.size();
  region = {};
}

bool Scene::Enter(Region& region, std::uint64_t slot, Replica replica) {
  Leave(region, slot, Parting::kAtOnce);
  const std::size_t new_slots =
      std::max<std::size_t>(slot + 1, region.slots.size()) - region.slots.size();
  if (slot_count_ + new_slots > kMaxEntities || entities_.size() >= 2 * kMaxEntities) return false;
  Entity& entity = entities_[replica.id];
  if (!entity.is_announced) unsettled_.try_emplace(replica.id);
  if (std::ranges::count(entity.seats, HandleOf(region), &Place::handle) > 0) return false;
  slot_count_ += new_slots;
  region.slots.resize(region.slots.size() + new_slots);
  region.slots[slot] = {std::move(replica), region.center};
  entity.seats.push_back({HandleOf(region), static_cast<std::uint32_t>(slot)});
  entity.vacated.reset();
  return true;
}

void Scene::Leave(Region& region, std::uint64_t slot, Parting parting) {
  ApplyCorrections();
  if (region.Find(slot) == nullptr) return;
  Seat seat = std::exchange(region.slots[slot], {});
  const EntityId id = seat.replica.id;
  Entity& entity = entities_.at(id);
  std::erase_if(entity.seats, [&](const Place& place) { return place.handle == HandleOf(region); });
  if (!entity.seats.empty()) return;
  entity.vacated = std::make_unique<Seat>(std::move(seat));
  entity.parting = parting;
  unsettled_[id].reset();
}

void Scene::Correct(const Region& region, std::uint64_t slot, const Correction& correction) {
  if (corrections_.size() == kMaxWaitingCorrections) ApplyCorrections();
  corrections_.emplace_back(Place{HandleOf(region), static_cast<std::uint32_t>(slot)}, correction);
}

bool Scene::ApplyCorrections() {
  // This loop is short enough for the processor to fetch all the seats at once.
  for (const auto& [place, correction] : corrections_) {
    if (regions_[place.handle].Find(place.slot) == nullptr) is_sound_ = false;
  }
  for (const auto& [place, correction] : corrections_) {
    is_sound_ = is_sound_ && ApplyTo(regions_[place.handle].slots[place.slot].replica.motion,
                                     correction, tick_hz_);
  }
  corrections_.clear();
  return is_sound_;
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
  const auto tick_of = [this](const Place& place) { return regions_[place.handle].tick; };
  const Place newest = std::ranges::max(entity.seats, {}, tick_of);
  return &regions_[newest.handle].slots[newest.slot];
}

std::vector<EntityId> Scene::Ids() const {
  std::vector<EntityId> ids;
  ids.reserve(entities_.size());
  for (const auto& [id, entity] : entities_) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

}  // namespace tessera::client
