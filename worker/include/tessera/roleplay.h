// A ready record for the characters of a role-playing game, and the rules that keep it sound. Link
// tessera::roleplay. Whatever has no function here, such as stats and items, is plain protobuf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/container.h"
#include "tessera/roleplay/v1/record.pb.h"

namespace tessera::roleplay {

using v1::Record;

// Storage.

// As Container::RecordOf.
std::optional<Record> Load(const Container& container, EntityId character);

// As Container::SetRecord. To fit kMaxCharacterRecordBytes, it drops the oldest dynamic events, and
// never anything else. False, and the stored record stays as it was, if that is not enough or a
// string is not UTF-8.
[[nodiscard]] bool Store(Container& container, EntityId character, Record record);

// What is UTF-8 in the first `max_bytes`. Pass a player's text through it.
std::string Excerpt(std::string_view text, std::size_t max_bytes);

// Time.

// A day has 24 hours of 60 minutes. Time that is negative, or not finite, counts as none.
struct Calendar {
  // Adds real seconds to the time played, and moves the date on.
  void Play(Record& record, double seconds) const;
  // The same while walking on the map, when the date moves faster.
  void Travel(Record& record, double seconds) const;
  // Moves only the date.
  void Sleep(Record& record, double hours = 8) const;

  bool IsNight(const v1::Date& date) const { return date.hour() < dawn || date.hour() >= dusk; }

  // The game's seconds in a real one.
  double pace = 60;
  double travel_pace = 240;
  // At least 1.
  std::uint32_t days_in_year = 365;
  std::uint32_t dawn = 6;
  std::uint32_t dusk = 18;
};

// Places.

// From the world inwards: {"earth", "north", "cavern"}.
using Path = std::vector<std::string>;
inline constexpr std::size_t kMaxPathLength = 16;

// Makes it the location, with nothing loaded, and counts a visit to each place on the path that the
// player was not in already. Going to where they are changes nothing. False if it is too long.
bool GoTo(Record& record, const Path& path);
// Adds a place to the tree without a visit, as when it is seen on a map.
bool LearnOf(Record& record, const Path& path);
// Null if the place is not known.
const v1::Place* FindPlace(const Record& record, const Path& path);
bool HasVisited(const Record& record, const Path& path);

// The party. A pointer or reference to a member is good until somebody joins or leaves.

// A former member comes back as they left. The first to join is controlled.
v1::Member& JoinParty(Record& record, std::string_view id);
// Control passes to the first who is left. Both are false if there is no such member.
bool LeaveParty(Record& record, std::string_view id);
bool Control(Record& record, std::string_view id);
v1::Member* FindMember(Record& record, std::string_view id);
// Null while the party is empty.
v1::Member* Controlled(Record& record);

// Progress. Each entry takes the record's date.

inline constexpr int kMaxLocalEvents = 128;
inline constexpr int kMaxDynamicEvents = 64;

struct Happening {
  std::string id;
  std::string text = {};
  std::int64_t value = 0;
};

// Another id than the present one clears the local events.
void SetObjective(Record& record, std::string_view id, std::string_view text);
void NoteDeed(Record& record, std::string_view id, v1::DeedKind kind);
std::uint32_t TimesDone(const Record& record, std::string_view id);
void AddToStory(Record& record, const Happening& happening);
// It replaces one of the same id. The objective may depend on any of them, so none makes way for
// another: past the limit, this returns false.
bool NoteLocalEvent(Record& record, const Happening& happening);
const v1::Event* FindLocalEvent(const Record& record, std::string_view id);
// Past the limit, the oldest is dropped.
void NoteDynamicEvent(Record& record, const Happening& happening);

}  // namespace tessera::roleplay
