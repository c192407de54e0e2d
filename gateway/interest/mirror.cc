#include "gateway/interest/mirror.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tessera::gateway {
namespace {

using feed::EntryType;
using feed::TakeBytes;
using feed::TakePlain;
using internal::Attitude;
using internal::Course;
using internal::Motion;

constexpr std::size_t kMaxEntities = std::size_t{1} << 22;
constexpr std::size_t kMaxEventsInFrame = std::size_t{1} << 16;
// An arrival within this of where it was expected has walked over a seam, and walks on.
constexpr double kSameWalkMetres = 2;
// How many entities ahead of the one being encoded are fetched into the cache.
constexpr std::size_t kPrefetchDistance = 8;

std::size_t SizeOf(const google::protobuf::RepeatedPtrField<v1::FieldSchema>& fields) {
  std::size_t size = 0;
  for (const v1::FieldSchema& field : fields) size += field.size();
  return size;
}

// What a client would refuse is refused here, at the cost of one stream and not of every client.
bool IsSound(const internal::Steps& steps) {
  return std::ranges::all_of(steps,
                             [](double along) { return std::abs(along) <= internal::kMostSteps; });
}

bool IsSound(const Course& course) {
  return IsSound(course.position) && IsSound(course.velocity) && course.yaw >= 0 &&
         course.yaw <= internal::kYawAhead;
}

}  // namespace

Mirror::Mirror(Stage& stage, const v1::Schema& schema, double tick_hz, InterestCounters& counters)
    : stage_(stage), tick_hz_(tick_hz), counters_(counters) {
  for (const v1::KindSchema& kind : schema.kinds()) kind_sizes_.push_back(SizeOf(kind.fields()));
  for (const v1::EventSchema& event : schema.events())
    event_sizes_.push_back(SizeOf(event.fields()));
}

bool Mirror::Apply(WorkerId worker, Tick tick, std::string_view blocks) {
  if (Raw(tick) > client::kMaxViewTick) return false;
  tick_ = std::max(tick_, tick);
  while (!blocks.empty()) {
    feed::BlockHeader header{};
    std::string_view entries;
    if (!TakePlain(blocks, header) || !TakeBytes(blocks, header.size, entries)) return false;
    const Source source{worker, tick, {header.scope, header.x, header.y, header.z}};
    while (!entries.empty()) {
      if (!ApplyEntry(source, entries)) return false;
    }
  }
  return true;
}

bool Mirror::ApplyEntry(const Source& source, std::string_view& input) {
  EntryType type{};
  TakePlain(input, type);
  switch (type) {
    case EntryType::kEnter:
      return ApplyEnter(source, input);
    case EntryType::kCourse:
      return ApplyCourse(source, input);
    case EntryType::kAttitude:
      return ApplyAttitude(source, input);
    case EntryType::kFields:
      return ApplyFields(source, input);
    case EntryType::kLeave:
      return ApplyLeave(source, input);
    case EntryType::kEvent:
      return ApplyEvent(source, input);
  }
  return false;
}

bool Mirror::ApplyEnter(const Source& source, std::string_view& input) {
  feed::Enter entry{};
  std::string_view record;
  if (!TakePlain(input, entry) || !TakeBytes(input, entry.record_size, record)) return false;
  Copy copy{.replica = {.motion = Motion::From(Course(entry.course), entry.tick),
                        .id = entry.id,
                        .carrier = entry.carrier,
                        .owner = Raw(source.worker),
                        .kind = entry.kind,
                        .record = std::string(record)},
            .region = source.region,
            .hops = entry.hops};
  Replica& replica = copy.replica;
  if (entry.has_attitude != 0 && !TakePlain(input, replica.attitude.emplace())) return false;
  const bool is_sound = replica.id != EntityId{} && replica.kind < kind_sizes_.size() &&
                        kind_sizes_[replica.kind] == record.size() &&
                        IsSound(replica.motion.course) && replica.motion.tick <= source.tick;
  if (!is_sound) return false;
  if (entities_.size() >= kMaxEntities && !entities_.contains(replica.id)) {
    ++counters_.entities_refused;
    return true;
  }
  Entity& entity = entities_[replica.id];
  entity.seat.shown.id = replica.id;
  if (entry.is_tentative != 0) KeepVelocity(entity, source.tick, copy);
  const auto own = std::ranges::find(entity.copies, replica.owner,
                                     [](const Copy& other) { return other.replica.owner; });
  (own != entity.copies.end() ? *own : entity.copies.emplace_back()) = std::move(copy);
  NoteChange(entity, Change::kAny);
  return true;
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
    Course course = arrival.replica.motion.course;
    course.velocity = earlier.replica.motion.course.velocity;
    arrival.replica.motion = Motion::From(course, tick);
  }
}

bool Mirror::ApplyCourse(const Source& source, std::string_view& input) {
  feed::CourseChange entry{};
  if (!TakePlain(input, entry)) return false;
  const Course course = entry.course;
  if (!IsSound(course)) return false;
  if (Copy* copy = Edit(source.worker, entry.id, Change::kOnlyMotion)) {
    copy->replica.motion = Motion::From(course, source.tick);
  }
  return true;
}

bool Mirror::ApplyAttitude(const Source& source, std::string_view& input) {
  feed::AttitudeChange entry{};
  if (!TakePlain(input, entry)) return false;
  if (Copy* copy = Edit(source.worker, entry.id, Change::kAny)) {
    copy->replica.attitude = Attitude(entry.attitude);
  }
  return true;
}

bool Mirror::ApplyFields(const Source& source, std::string_view& input) {
  feed::FieldsChange entry{};
  std::string_view record;
  if (!TakePlain(input, entry) || !TakeBytes(input, entry.record_size, record)) return false;
  if (Copy* copy = Edit(source.worker, entry.id, Change::kAny)) {
    if (record.size() != copy->replica.record.size()) return false;
    copy->replica.record = record;
  }
  return true;
}

bool Mirror::ApplyLeave(const Source& source, std::string_view& input) {
  feed::Leave entry{};
  if (!TakePlain(input, entry)) return false;
  Copy* copy = Edit(source.worker, entry.id, Change::kAny);
  if (copy == nullptr || copy->region != source.region) return true;
  switch (entry.cause) {
    case feed::LeaveCause::kDespawned:
      copy->standing = Standing::kDespawned;
      return true;
    case feed::LeaveCause::kOutOfSight:
      copy->standing = Standing::kOutOfSight;
      return true;
    case feed::LeaveCause::kHandedOver:
      copy->standing = Standing::kHandedOver;
      return true;
  }
  return false;
}

bool Mirror::ApplyEvent(const Source& source, std::string_view& input) {
  feed::Event entry{};
  std::string_view record;
  if (!TakePlain(input, entry) || !TakeBytes(input, entry.record_size, record)) return false;
  Event event{source.region, entry.type, entry.position, std::string(record)};
  const bool is_sound = event.type < event_sizes_.size() &&
                        event_sizes_[event.type] == record.size() && IsSound(event.position);
  if (!is_sound) return false;
  if (events_.size() < kMaxEventsInFrame) {
    events_.push_back(std::move(event));
  } else {
    ++counters_.events_refused;
  }
  return true;
}

Mirror::Copy* Mirror::Edit(WorkerId worker, EntityId id, Change change) {
  const auto found = entities_.find(id);
  if (found == entities_.end()) return nullptr;
  Entity& entity = found->second;
  for (Copy& copy : entity.copies) {
    if (copy.replica.owner != Raw(worker) || copy.standing != Standing::kLive) continue;
    NoteChange(entity, entity.copies.size() == 1 ? change : Change::kAny);
    return &copy;
  }
  return nullptr;
}

void Mirror::NoteChange(Entity& entity, Change change) {
  if (entity.change == Change::kNone) changed_.push_back(&entity);
  entity.change = std::max(entity.change, change);
}

void Mirror::OnWorkerLost(WorkerId worker) {
  const auto is_its = [&](const Copy& copy) { return copy.replica.owner == Raw(worker); };
  std::vector<EntityId> ids;
  for (const auto& [id, entity] : entities_) {
    if (std::ranges::any_of(entity.copies, is_its)) ids.push_back(id);
  }
  std::ranges::sort(ids);
  for (const EntityId id : ids) {
    Entity& entity = entities_.at(id);
    Copy& copy = *std::ranges::find_if(entity.copies, is_its);
    NoteChange(entity, Change::kAny);
    if (!copy.is_visible()) {
      // What it had not saved may be undone, so it no longer hides an older copy.
      copy.hops = 0;
      continue;
    }
    copy.standing = Standing::kLost;
    Motion& motion = copy.replica.motion;
    const internal::Steps here = internal::StepsAt(motion, tick_, tick_hz_);
    motion = {
        {.position = here, .yaw = internal::YawStepOf(internal::YawDegreesOf(motion.course))}};
  }
}

void Mirror::UpdateStage(Instant now) {
  stage_.BeginChanges(tick_, now);
  Expire(now);
  for (std::size_t next = 0; next < changed_.size(); ++next) {
    if (next + kPrefetchDistance < changed_.size()) {
      const Entity& later = *changed_[next + kPrefetchDistance];
      __builtin_prefetch(&later);
      __builtin_prefetch(&later.seat);
      __builtin_prefetch(&later.seat.shown.id);
    }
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
    const auto found = entities_.find(expiries_.front().second);
    if (found == entities_.end()) continue;
    auto& copies = found->second.copies;
    const auto expired = std::ranges::remove_if(
        copies, [&](const Copy& copy) { return copy.expiry && *copy.expiry <= now; });
    copies.erase(expired.begin(), expired.end());
    NoteChange(found->second, Change::kAny);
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
  const auto found = entities_.find(id);
  const bool is_shown = found != entities_.end() && found->second.seat.region != nullptr;
  return is_shown ? &found->second.seat : nullptr;
}

}  // namespace tessera::gateway
