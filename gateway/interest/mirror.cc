#include "gateway/interest/mirror.h"

#include <cmath>
#include <tuple>

#include "common/prefetch.h"

namespace tessera::gateway {
namespace {

constexpr std::size_t kMaxEntities = std::size_t{1} << 22;
constexpr std::size_t kMaxEventsInFrame = std::size_t{1} << 16;
// An arrival within this of where it was expected has walked over a seam, and walks on.
constexpr double kSameWalkMetres = 2;
// How many entities ahead a region is fetched. The entity itself has come by then.
constexpr std::size_t kRegionLead = 4;

}  // namespace

Mirror::Copy* Mirror::Entity::CopyOf(WorkerId worker) {
  for (Copy& copy : copies) {
    if (copy.replica.owner == Raw(worker)) return &copy;
  }
  return nullptr;
}

// In two passes, so that many waits for memory overlap in each.
void Mirror::SetCourses(const Source& source, std::span<const feed::CourseChange> changes) {
  std::vector<Entity*> entities;
  entities.reserve(changes.size());
  for (const feed::CourseChange& change : changes) entities.push_back(Find(change.id));
  for (std::size_t next = 0; next < changes.size(); ++next) {
    PrefetchAhead(entities, next);
    if (Copy* copy = EditCopy(entities[next], source.worker, Change::kOnlyMotion)) {
      const internal::Course course = changes[next].course;
      copy->replica.motion = internal::Motion::From(course, source.tick);
    }
  }
}

void Mirror::Enter(const Source& source, const feed::Enter& entry, Replica replica) {
  Entity* entity = FindOrAdd(entry.id);
  if (entity == nullptr) return;
  Copy copy{.replica = std::move(replica), .region = entry.region.key(), .hops = entry.hops};
  if (entry.is_tentative != 0) KeepVelocity(*entity, source.tick, copy);
  Put(*entity, std::move(copy));
}

// So that a walker does not pause for a tick at each seam.
void Mirror::KeepVelocity(const Entity& entity, Tick tick, Copy& arrival) const {
  const auto place_of = [&](const Copy& copy) {
    const bool rides = copy.replica.carrier != EntityId{};
    return (rides ? Vec3{} : stage_.grid().CenterOf(copy.region)) +
           internal::PositionAt(copy.replica.motion, static_cast<double>(Raw(tick)), tick_hz_);
  };
  for (const Copy& earlier : entity.copies) {
    if (!earlier.is_visible() || earlier.replica.carrier != arrival.replica.carrier) continue;
    if (Length(place_of(earlier) - place_of(arrival)) > kSameWalkMetres) continue;
    internal::Course course = arrival.replica.motion.course;
    course.velocity = earlier.replica.motion.course.velocity;
    arrival.replica.motion = internal::Motion::From(course, tick);
  }
}

Replica* Mirror::Edit(const Source& source, EntityId id) {
  Copy* copy = EditCopy(Find(id), source.worker, Change::kAny);
  return copy != nullptr ? &copy->replica : nullptr;
}

void Mirror::Leave(const Source& source, const feed::Leave& entry) {
  Copy* copy = EditCopy(Find(entry.id), source.worker, Change::kAny);
  if (copy == nullptr || copy->region != entry.region.key()) return;
  switch (entry.cause) {
    case feed::LeaveCause::kDespawned:
      copy->standing = Standing::kDespawned;
      break;
    case feed::LeaveCause::kOutOfSight:
      copy->standing = Standing::kOutOfSight;
      break;
    case feed::LeaveCause::kHandedOver:
      copy->standing = Standing::kHandedOver;
      break;
  }
}

void Mirror::NoteAbsence(const Source& source, const feed::Absence& entry) {
  Entity* entity = FindOrAdd(entry.id);
  if (entity == nullptr) return;
  const Copy* own = entity->CopyOf(source.worker);
  if (own != nullptr && own->hops >= entry.hops) return;
  Put(*entity, {.standing = entry.is_despawned != 0 ? Standing::kDespawned : Standing::kOutOfSight,
                .replica = {.id = entry.id, .owner = Raw(source.worker)},
                .hops = entry.hops});
}

void Mirror::AddEvent(Event event) {
  if (events_.size() < kMaxEventsInFrame) {
    events_.push_back(std::move(event));
  } else {
    ++counters_.events_refused;
  }
}

Mirror::Entity* Mirror::Find(EntityId id) const {
  const auto found = entities_.find(id);
  return found == entities_.end() ? nullptr : found->second.get();
}

Mirror::Entity* Mirror::FindOrAdd(EntityId id) {
  if (Entity* entity = Find(id)) return entity;
  if (entities_.size() == kMaxEntities) {
    ++counters_.entities_refused;
    return nullptr;
  }
  Entity& entity = *(entities_[id] = std::make_unique<Entity>());
  entity.seat.shown.id = id;
  return &entity;
}

Mirror::Copy* Mirror::EditCopy(Entity* entity, WorkerId worker, Change change) {
  Copy* copy = entity != nullptr ? entity->CopyOf(worker) : nullptr;
  if (copy == nullptr || copy->standing != Standing::kLive) return nullptr;
  NoteChange(*entity, entity->copies.size() == 1 ? change : Change::kAny);
  return copy;
}

void Mirror::Put(Entity& entity, Copy copy) {
  Copy* own = entity.CopyOf(static_cast<WorkerId>(copy.replica.owner));
  (own != nullptr ? *own : entity.copies.emplace_back()) = std::move(copy);
  NoteChange(entity, Change::kAny);
}

void Mirror::NoteChange(Entity& entity, Change change) {
  if (entity.change == Change::kNone) changed_.push_back(&entity);
  entity.change = std::max(entity.change, change);
}

void Mirror::OnWorkerLost(WorkerId worker) {
  std::vector<EntityId> ids;
  for (const auto& [id, entity] : entities_) {
    if (entity->CopyOf(worker) != nullptr) ids.push_back(id);
  }
  std::ranges::sort(ids);
  // No feed comes while nothing changes course, but clients have gone on extrapolating.
  const std::uint64_t quiet_ticks = std::llround(ToSeconds(frame_time_ - tick_time_) * tick_hz_);
  const Tick present = std::max(tick_, Tick{Raw(stage_.journal().tick()) + quiet_ticks});
  for (const EntityId id : ids) {
    Entity& entity = *Find(id);
    Copy& copy = *entity.CopyOf(worker);
    NoteChange(entity, Change::kAny);
    if (!copy.is_visible()) {
      // What it had not saved may be undone, so it no longer hides an older copy.
      copy.hops = 0;
      continue;
    }
    copy.standing = Standing::kLost;
    internal::Motion& motion = copy.replica.motion;
    motion = {{.position = internal::StepsAt(motion, present, tick_hz_),
               .yaw = internal::YawStepOf(internal::YawDegreesOf(motion.course))}};
  }
}

void Mirror::UpdateStage(Instant now) {
  frame_time_ = now;
  if (tick_ != stage_.journal().tick()) tick_time_ = now;
  stage_.BeginChanges(tick_, now);
  Expire(now);
  for (std::size_t next = 0; next < changed_.size(); ++next) {
    PrefetchAhead(changed_, next);
    const Seat& soon = changed_[std::min(next + kRegionLead, changed_.size() - 1)]->seat;
    if (soon.region != nullptr) soon.region->Prefetch();
    Entity& entity = *changed_[next];
    const Change change = std::exchange(entity.change, Change::kNone);
    if (change == Change::kOnlyMotion && entity.seat.region != nullptr) {
      stage_.Move(entity.seat, entity.copies.front().replica.motion);
    } else {
      Settle(entity, now);
    }
  }
  changed_.clear();
  for (const Event& event : std::exchange(events_, {})) {
    stage_.ShowEvent(event.region, event.type, event.position, event.record);
  }
  stage_.CommitChanges();
}

void Mirror::Expire(Instant now) {
  for (; !expiries_.empty() && expiries_.front().first <= now; expiries_.pop_front()) {
    Entity* entity = Find(expiries_.front().second);
    if (entity == nullptr) continue;
    const auto expired = std::ranges::remove_if(
        entity->copies, [&](const Copy& copy) { return copy.expiry && *copy.expiry <= now; });
    entity->copies.erase(expired.begin(), expired.end());
    NoteChange(*entity, Change::kAny);
  }
}

void Mirror::Settle(Entity& entity, Instant now) {
  auto& copies = entity.copies;
  const EntityId id = entity.seat.shown.id;
  const bool was_shown = entity.seat.region != nullptr;
  if (copies.empty()) {
    counters_.leaves_timed_out += was_shown ? 1 : 0;
    stage_.Hide(entity.seat);
    entities_.erase(id);
    return;
  }
  // The most hops wins, except that a rollback can bring an entity back with fewer than it had.
  std::iter_swap(copies.begin(), std::ranges::max_element(copies, {}, [](const Copy& copy) {
                   return std::tuple(copy.standing != Standing::kLost, copy.hops,
                                     copy.standing == Standing::kLive);
                 }));
  const auto is_spent = [](const Copy& copy) { return copy.standing != Standing::kLive; };
  copies.erase(std::remove_if(copies.begin() + 1, copies.end(), is_spent), copies.end());
  copies.shrink_to_fit();

  Copy& best = copies.front();
  if (is_spent(best) && !best.expiry) {
    best.expiry = now + kLinger;
    expiries_.emplace_back(now + kLinger, id);
  }
  if (best.is_visible()) return stage_.Show(entity.seat, best.region, best.replica);
  if (!was_shown) return;
  stage_.Hide(entity.seat);
  ++(best.standing == Standing::kDespawned ? counters_.leaves_despawned
                                           : counters_.leaves_out_of_sight);
}

const Seat* Mirror::SeatOf(EntityId id) const {
  const Entity* entity = Find(id);
  return entity != nullptr && entity->seat.region != nullptr ? &entity->seat : nullptr;
}

}  // namespace tessera::gateway
