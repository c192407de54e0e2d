// What clients are shown: the fields of a kind, and one-shot events.
#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "tessera/fields.h"

namespace tessera {

// Of one list of fields, together.
inline constexpr std::size_t kMaxFields = 64;
inline constexpr std::size_t kMaxRecordBytes = 1024;

// An entity's id, kind, position and yaw are always shown. Of its state, only these members are.
template <typename State>
struct Replication {
  // For all who see the entity.
  Fields<State> fields;
  // Only for the client that controls it.
  Fields<State> owner_fields;
};

template <typename Body>
concept EventBody = std::is_trivially_copyable_v<Body> && std::default_initializable<Body>;

// A handle from Game::AddEvent, good only with that game. Copy it freely.
template <EventBody Body>
class Event {
 public:
  // Its place among the game's events, for the runtime.
  std::size_t index() const { return index_; }

 private:
  friend class Game;

  explicit Event(std::size_t index) : index_(index) {}

  std::size_t index_;
};

namespace internal {

using RecordDeclaration = std::vector<FieldDeclaration>;

template <typename Struct>
RecordDeclaration RecordOf(const Fields<Struct>& fields) {
  return {fields.begin(), fields.end()};
}

struct ReplicaDeclaration {
  std::size_t kind = 0;
  RecordDeclaration fields;
  RecordDeclaration owner_fields;
};

struct EventDeclaration {
  std::string name;
  RecordDeclaration fields;
};

}  // namespace internal
}  // namespace tessera
