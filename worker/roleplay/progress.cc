// The objective, deeds, story and events.
#include "tessera/roleplay.h"
#include "worker/roleplay/lists.h"

namespace tessera::roleplay {
namespace {

v1::Event EventOf(const Happening& happening, const Record& record) {
  v1::Event event;
  event.set_id(happening.id);
  event.set_text(happening.text);
  event.set_value(happening.value);
  *event.mutable_date() = record.date();
  return event;
}

}  // namespace

void SetObjective(Record& record, std::string_view id, std::string_view text) {
  v1::Objective& objective = *record.mutable_objective();
  objective.set_text(std::string(text));
  if (objective.id() == id) return;
  objective.set_id(std::string(id));
  *objective.mutable_since() = record.date();
  record.clear_local_events();
}

void NoteDeed(Record& record, std::string_view id, v1::DeedKind kind) {
  v1::Deed* deed = FindById(*record.mutable_deeds(), id);
  if (deed == nullptr) deed = record.add_deeds();
  deed->set_id(std::string(id));
  deed->set_kind(kind);
  deed->set_times(deed->times() + 1);
  *deed->mutable_last() = record.date();
}

std::uint32_t TimesDone(const Record& record, std::string_view id) {
  const v1::Deed* deed = FindById(record.deeds(), id);
  return deed == nullptr ? 0 : deed->times();
}

void AddToStory(Record& record, const Happening& happening) {
  record.mutable_story()->Add(EventOf(happening, record));
}

bool NoteLocalEvent(Record& record, const Happening& happening) {
  auto& events = *record.mutable_local_events();
  if (const auto same = WithId(events, happening.id); same != events.end()) events.erase(same);
  if (events.size() >= kMaxLocalEvents) return false;
  events.Add(EventOf(happening, record));
  return true;
}

const v1::Event* FindLocalEvent(const Record& record, std::string_view id) {
  return FindById(record.local_events(), id);
}

void NoteDynamicEvent(Record& record, const Happening& happening) {
  auto& events = *record.mutable_dynamic_events();
  events.Add(EventOf(happening, record));
  if (events.size() > kMaxDynamicEvents)
    events.DeleteSubrange(0, events.size() - kMaxDynamicEvents);
}

}  // namespace tessera::roleplay
