#include "gateway/interest/feed_reader.h"

#include <algorithm>
#include <cmath>

namespace tessera::gateway {
namespace {

using feed::EntryType;

bool IsSound(const internal::Steps& steps) {
  return std::ranges::all_of(steps, [](std::int64_t along) {
    return std::abs(along) <= static_cast<std::int64_t>(internal::kMostSteps);
  });
}

bool IsSound(const internal::Course& course) {
  return IsSound(course.position) && IsSound(course.velocity) && course.yaw >= 0 &&
         course.yaw <= internal::kYawAhead;
}

// Whether `types` has one at that place, whose record is of that size.
template <typename Types>
bool IsRecordOf(const Types& types, std::uint32_t index, std::string_view record) {
  if (index >= static_cast<std::uint32_t>(types.size())) return false;
  std::size_t size = 0;
  for (const v1::FieldSchema& field : types[static_cast<int>(index)].fields()) size += field.size();
  return size == record.size();
}

class FeedReader {
 public:
  FeedReader(const Mirror::Source& source, const v1::Schema& schema, Mirror& mirror)
      : source_(source), schema_(schema), mirror_(mirror) {}

  bool ReadCourses(std::string_view bytes) {
    if (bytes.size() % sizeof(feed::CourseChange) != 0) return false;
    const std::span changes(reinterpret_cast<const feed::CourseChange*>(bytes.data()),
                            bytes.size() / sizeof(feed::CourseChange));
    for (const feed::CourseChange& change : changes) {
      if (!IsSound(internal::Course(change.course))) return false;
    }
    mirror_.SetCourses(source_, changes);
    return true;
  }

  bool ReadEntries(std::string_view bytes) {
    input_ = bytes;
    for (EntryType type{}; feed::TakePlain(input_, type);) {
      if (!ReadEntry(type)) return false;
    }
    return true;
  }

 private:
  bool ReadEntry(EntryType type) {
    switch (type) {
      case EntryType::kEnter:
        return ReadEnter();
      case EntryType::kAttitude:
        return ReadAttitude();
      case EntryType::kFields:
        return ReadFields();
      case EntryType::kLeave:
        return ReadLeave();
      case EntryType::kAbsence:
        return ReadAbsence();
      case EntryType::kEvent:
        return ReadEvent();
    }
    return false;
  }

  template <typename Entry>
  bool TakeWithRecord(Entry& entry, std::string_view& record) {
    return feed::TakePlain(input_, entry) && feed::TakeBytes(input_, entry.record_size, record);
  }

  bool ReadEnter() {
    feed::Enter entry{};
    std::string_view record;
    if (!TakeWithRecord(entry, record)) return false;
    const internal::Course course = entry.course;
    Replica replica{.motion = internal::Motion::From(course, entry.tick),
                    .id = entry.id,
                    .carrier = entry.carrier,
                    .owner = Raw(source_.worker),
                    .kind = entry.kind,
                    .record = std::string(record)};
    if (entry.has_attitude != 0 && !feed::TakePlain(input_, replica.attitude.emplace())) {
      return false;
    }
    const bool is_sound = replica.id != EntityId{} && IsSound(course) &&
                          replica.motion.tick <= source_.tick &&
                          IsRecordOf(schema_.kinds(), replica.kind, record) &&
                          (!replica.attitude || client::IsRotation(*replica.attitude));
    if (is_sound) mirror_.Enter(source_, entry, std::move(replica));
    return is_sound;
  }

  bool ReadAttitude() {
    feed::AttitudeChange entry{};
    if (!feed::TakePlain(input_, entry)) return false;
    const internal::Attitude attitude = entry.attitude;
    if (!client::IsRotation(attitude)) return false;
    if (Replica* replica = mirror_.Edit(source_, entry.id)) replica->attitude = attitude;
    return true;
  }

  bool ReadFields() {
    feed::FieldsChange entry{};
    std::string_view record;
    if (!TakeWithRecord(entry, record)) return false;
    Replica* replica = mirror_.Edit(source_, entry.id);
    if (replica == nullptr) return true;
    if (record.size() != replica->record.size()) return false;
    replica->record = record;
    return true;
  }

  bool ReadLeave() {
    feed::Leave entry{};
    if (!feed::TakePlain(input_, entry) || entry.cause > feed::LeaveCause::kHandedOver) {
      return false;
    }
    mirror_.Leave(source_, entry);
    return true;
  }

  bool ReadAbsence() {
    feed::Absence entry{};
    if (!feed::TakePlain(input_, entry)) return false;
    mirror_.NoteAbsence(source_, entry);
    return true;
  }

  bool ReadEvent() {
    feed::Event entry{};
    std::string_view record;
    if (!TakeWithRecord(entry, record)) return false;
    Mirror::Event event{entry.region.key(), entry.type, entry.position, std::string(record)};
    if (!IsRecordOf(schema_.events(), event.type, record) || !IsSound(event.position)) return false;
    mirror_.AddEvent(std::move(event));
    return true;
  }

  const Mirror::Source source_;
  const v1::Schema& schema_;
  Mirror& mirror_;
  std::string_view input_;
};

}  // namespace

bool ReadFeed(WorkerId worker, const v1::Feed& feed, const v1::Schema& schema, Mirror& mirror) {
  if (feed.tick() > client::kMaxViewTick) return false;
  const Mirror::Source source{worker, Tick{feed.tick()}};
  mirror.NoteTick(source.tick);
  FeedReader reader(source, schema, mirror);
  return reader.ReadCourses(feed.courses()) && reader.ReadEntries(feed.entries());
}

}  // namespace tessera::gateway
