// The packed bytes of a v1::Feed. `courses` is an array of CourseChange. In `entries`, each is its
// EntryType and then that type's struct. All are as they lie in memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "common/region.h"
#include "tessera/internal/motion.h"

namespace tessera::feed {

enum class EntryType : std::uint8_t { kEnter, kAttitude, kFields, kLeave, kAbsence, kEvent };

enum class LeaveCause : std::uint8_t {
  kDespawned,
  // It is in another region, which this gateway may not watch.
  kOutOfSight,
  // Another worker is about to show it.
  kHandedOver,
};

#pragma pack(push, 1)

// A RegionKey, without its padding.
struct Cube {
  ScopeKey scope;
  std::int32_t x;
  std::int32_t y;
  std::int32_t z;

  static Cube Of(const RegionKey& key) { return {key.scope, key.x, key.y, key.z}; }
  RegionKey key() const { return {scope, x, y, z}; }
};

// As of the feed's tick, for an entity that an earlier feed has entered.
struct CourseChange {
  EntityId id;
  internal::Course course;
};

// All about an entity, in place of whatever was known. Its record follows, and then its Attitude
// if it has one.
struct Enter {
  static constexpr EntryType kType = EntryType::kEnter;
  EntityId id;
  std::uint64_t hops;
  Cube region;
  // 0 on the ground.
  EntityId carrier;
  Tick tick;
  internal::Course course;
  std::uint32_t kind;
  std::uint16_t record_size;
  std::uint8_t has_attitude;
  // It has only just come from another worker. Its velocity is not known yet, and follows shortly.
  std::uint8_t is_tentative;
};

struct AttitudeChange {
  static constexpr EntryType kType = EntryType::kAttitude;
  EntityId id;
  internal::Attitude attitude;
};

// Its whole record follows.
struct FieldsChange {
  static constexpr EntryType kType = EntryType::kFields;
  EntityId id;
  std::uint16_t record_size;
};

// It counts only if the entity is in that region, so it may come after the Enter into the next.
struct Leave {
  static constexpr EntryType kType = EntryType::kLeave;
  EntityId id;
  Cube region;
  LeaveCause cause;
};

// An entity that came from another worker is no longer where that one showed it.
struct Absence {
  static constexpr EntryType kType = EntryType::kAbsence;
  EntityId id;
  std::uint64_t hops;
  std::uint8_t is_despawned;
};

// Its record follows.
struct Event {
  static constexpr EntryType kType = EntryType::kEvent;
  std::uint32_t type;
  Cube region;
  // From the region's centre.
  internal::Steps position;
  std::uint16_t record_size;
};

#pragma pack(pop)

template <typename Plain>
  requires std::is_trivially_copyable_v<Plain>
void AppendPlain(const Plain& value, std::string& output) {
  output.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

template <typename Entry>
void AppendEntry(const Entry& entry, std::string& output) {
  AppendPlain(Entry::kType, output);
  AppendPlain(entry, output);
}

// Each takes from the front of `input`, and is false if there is too little.
inline bool TakeBytes(std::string_view& input, std::size_t count, std::string_view& bytes) {
  if (input.size() < count) return false;
  bytes = input.substr(0, count);
  input.remove_prefix(count);
  return true;
}

template <typename Plain>
  requires std::is_trivially_copyable_v<Plain>
bool TakePlain(std::string_view& input, Plain& value) {
  std::string_view bytes;
  if (!TakeBytes(input, sizeof(value), bytes)) return false;
  std::memcpy(&value, bytes.data(), sizeof(value));
  return true;
}

}  // namespace tessera::feed
