// What the SDK's templates for players ask of the runtime, with the game's types erased.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/fields.h"
#include "tessera/place.h"
#include "tessera/sessions.h"

namespace tessera {

class Container;
class Session;

inline constexpr std::size_t kMinBudgetBytes = 64;
inline constexpr std::size_t kMaxBudgetBytes = std::size_t{64} * 1024;

// How much of the world a session is shown. A new session has these defaults.
struct ProfileOptions {
  // In metres. A client sees all within it, and some of what lies beyond: see docs/interest.md.
  double view_radius = 100;
  // The bytes that the view may take in one frame, from kMinBudgetBytes to kMaxBudgetBytes. What
  // does not fit waits, the farthest longest.
  std::size_t budget = 4096;
};

}  // namespace tessera

namespace tessera::internal {

template <typename Plain>
std::string BytesOf(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(Plain)};
}

// See CommandOptions.
struct CommandDeclaration {
  std::string name;
  std::vector<FieldDeclaration> fields;
  std::string default_body;
  std::vector<std::string> roles;
  double per_second = 0;
  std::function<bool(const void* body)> check;
  bool coalesce = false;
};

struct ProfileDeclaration {
  std::string name;
  ProfileOptions options;
};

// See Login.
struct Entrance {
  EntityId character{};
  std::string_view name;
  std::string_view role;
  bool first = false;
  void* state = nullptr;
  Place place;
};

struct PlayerDeclarations {
  // The characters' kind. A sound game has at most one.
  std::vector<std::size_t> kinds;
  std::string default_state;
  std::function<void(Container&, Entrance&)> login;
  std::function<void(Container&, Session)> opened;
  std::function<void(Container&, Session, CloseReason)> closed;
  std::vector<CommandDeclaration> commands;
  std::vector<ProfileDeclaration> profiles;
};

// See Session.
struct SessionFacts {
  std::string_view name;
  std::string_view role;
  SessionKind kind = SessionKind::kPlayer;
  bool connected = false;
  bool warming = false;
  EntityId controlled{};
  std::string_view profile;
  std::size_t budget = 0;
};

struct ArrivedCommand {
  EntityId character{};
  std::uint64_t sequence = 0;
  std::size_t type = 0;
  // The game's struct.
  std::string body;
};

// A character that has never been given a record has one with no type.
struct StoredRecord {
  std::string_view type;
  std::uint32_t version = 0;
  std::string_view data;
};

// For the container whose hook is running. Calls about a character that is not in it do nothing.
class PlayerRuntime {
 public:
  virtual ~PlayerRuntime() = default;

  // The characters that have open sessions, in ascending order.
  virtual std::span<const EntityId> Sessions() = 0;
  // By character, and then by sequence.
  virtual std::span<const ArrivedCommand> Commands() = 0;
  virtual void Reject(EntityId character, std::uint64_t sequence, Rejection reason) = 0;

  virtual SessionFacts FactsOf(EntityId character) = 0;
  virtual void Control(EntityId character, EntityId id) = 0;
  virtual void SetProfile(EntityId character, std::size_t profile) = 0;
  virtual void SetBudget(EntityId character, std::size_t bytes) = 0;
  virtual void Kick(EntityId character, std::uint32_t code) = 0;
  virtual void Place(EntityId character, const Vec3& position) = 0;
  // Zero takes the viewpoint away.
  virtual void Follow(EntityId character, EntityId id) = 0;
  virtual void Tell(EntityId character, std::size_t event, const void* body) = 0;

  virtual std::optional<StoredRecord> RecordOf(EntityId character) = 0;
  virtual bool SetRecord(EntityId character, const StoredRecord& record) = 0;
};

}  // namespace tessera::internal
