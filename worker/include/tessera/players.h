// Players as the game sees them: characters, their sessions, and their commands. See
// docs/players.md.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tessera/fields.h"
#include "tessera/internal/players.h"
#include "tessera/kind.h"
#include "tessera/place.h"
#include "tessera/replication.h"
#include "tessera/sessions.h"

namespace tessera {

// Profiles.

// A handle from Game::AddProfile, good only with that game. Copy it freely.
class Profile {
 private:
  friend class Game;
  friend class Session;

  explicit Profile(std::size_t index) : index_(index) {}

  std::size_t index_;
};

// Sessions.

// One client's time with its character, from login to logout. It outlasts a dropped link, a change
// of gateway and a worker's crash. The handle is good until the hook returns.
class Session {
 public:
  // The runtime makes these.
  Session(internal::PlayerRuntime& runtime, EntityId character)
      : runtime_(&runtime), character_(character) {}

  EntityId character() const { return character_; }
  // As the ticket has them.
  std::string_view name() const { return facts().name; }
  std::string_view role() const { return facts().role; }
  SessionKind kind() const { return facts().kind; }
  // False while the character lingers after a dropped link.
  bool is_connected() const { return facts().connected; }
  // The character has gone through a portal, and the client has yet to be sent the whole view of
  // the far side. A game may want to keep it from harm meanwhile.
  bool is_warming() const { return facts().warming; }

  // These take effect in the next tick.

  // The client is told which entity it controls, and is sent its owner-only fields, while it is on
  // the character's worker. Zero for none, as at first.
  void Control(EntityId id) const { runtime_->Control(character_, id); }
  EntityId controlled() const { return facts().controlled; }
  // Also sets the budget to the profile's.
  void SetProfile(Profile profile) const { runtime_->SetProfile(character_, profile.index_); }
  // Empty until one is set.
  std::string_view profile() const { return facts().profile; }
  // See ProfileOptions. It is clamped to the range there.
  void SetBudget(std::size_t bytes) const { runtime_->SetBudget(character_, bytes); }
  std::size_t budget() const { return facts().budget; }
  // Ends the session. The client is given the code.
  void Kick(std::uint32_t code = 0) const { runtime_->Kick(character_, code); }

  // These take effect in this tick. A session sees nothing until it is placed.

  // Places the viewpoint, in this container's frame. It is always in the character's scope.
  void Place(const Vec3& position) const { runtime_->Place(character_, position); }
  // Keeps the viewpoint with an entity, for as long as that is on the character's worker.
  void Follow(EntityId id) const { runtime_->Follow(character_, id); }
  void Unplace() const { runtime_->Follow(character_, EntityId{}); }

  // A one-shot event for this client alone. It is lost if the client is not connected.
  template <typename Body>
  void Send(Event<Body> event, const std::type_identity_t<Body>& body = {}) const {
    runtime_->Tell(character_, event.index(), &body);
  }

 private:
  internal::SessionFacts facts() const { return runtime_->FactsOf(character_); }

  internal::PlayerRuntime* runtime_;
  EntityId character_;
};

// A character that is about to enter the world.
template <EntityState State>
struct Login {
  EntityId character;
  std::string_view name;
  std::string_view role;
  // True once in the character's life.
  bool first;
  State& state;
  // Where it left; the first time, the public world's origin. Change it to send it elsewhere.
  Place& place;
};

// Commands.

template <typename Body>
concept CommandBody = std::is_trivially_copyable_v<Body> && std::default_initializable<Body> &&
                      sizeof(Body) <= kMaxCommandBytes;

template <CommandBody Body>
struct CommandOptions {
  // What the client sends. Other members keep their defaults.
  Fields<Body> fields;
  // Who may send it. Empty for anybody.
  std::vector<std::string> roles;
  // For each character on each gateway. It can save up one second's worth.
  double per_second = 30;
  // Sees nothing but the command, and rejects it by returning false.
  std::function<bool(const Body&)> check;
  // Of several from one session in a tick, the game sees only the newest.
  bool coalesce = false;
};

// A handle from Game::AddCommand, good only with that game. Copy it freely.
template <CommandBody Body>
class CommandType {
 private:
  friend class Container;
  friend class Game;

  explicit CommandType(std::size_t index) : index_(index) {}

  std::size_t index_;
};

template <CommandBody Body>
class Command {
 public:
  // The runtime makes these.
  Command(internal::PlayerRuntime& runtime, const internal::ArrivedCommand& arrived)
      : session(runtime, arrived.character),
        character(arrived.character),
        sequence(arrived.sequence),
        runtime_(&runtime) {
    std::memcpy(&body, arrived.body.data(), sizeof(Body));
  }

  // Tells the client that it was not applied, with 128 plus this reason, which is below 128.
  void Reject(std::uint8_t reason) const {
    runtime_->Reject(character, sequence, GameRejection(reason));
  }

  Session session;
  EntityId character;
  // Rises with each command of a session, whatever its type.
  std::uint64_t sequence;
  Body body;

 private:
  internal::PlayerRuntime* runtime_;
};

// Records.

// A record goes with its character across every seam and into every save, so it is kept small.
inline constexpr std::size_t kMaxCharacterRecordBytes = std::size_t{64} * 1024;

// As a protobuf message is.
template <typename Data>
concept SelfSerialising = requires(Data data, const std::string& bytes) {
  { data.SerializeAsString() } -> std::same_as<std::string>;
  { data.ParseFromString(bytes) } -> std::same_as<bool>;
};

template <typename Data>
concept RecordData = std::default_initializable<Data> &&
                     (SelfSerialising<Data> || std::is_trivially_copyable_v<Data>);

template <RecordData Data>
struct RecordOptions {
  // As in KindOptions.
  std::uint32_t version = 1;
  std::function<std::optional<Data>(const OldState&)> migrate;
};

// The form of the game's own data about each character, beside its entity's state.
template <RecordData Data>
class RecordType {
 public:
  // Saves know it by its name. For a protobuf message, use the message's full name.
  explicit RecordType(std::string name, RecordOptions<Data> options = {})
      : name_(std::move(name)), options_(std::move(options)) {}

 private:
  friend class Container;

  static std::string Encode(const Data& data) {
    if constexpr (SelfSerialising<Data>) {
      return data.SerializeAsString();
    } else {
      return internal::BytesOf(data);
    }
  }

  std::optional<Data> Decode(const internal::StoredRecord& stored) const {
    if (stored.type.empty()) return Data();
    if (stored.type != name_ || stored.version > options_.version) return std::nullopt;
    const OldState old{stored.version, std::as_bytes(std::span(stored.data))};
    if (stored.version < options_.version) {
      return options_.migrate ? options_.migrate(old) : std::nullopt;
    }
    if constexpr (SelfSerialising<Data>) {
      std::optional<Data> data(std::in_place);
      if (!data->ParseFromString(std::string(stored.data))) data.reset();
      return data;
    } else {
      return old.As<Data>();
    }
  }

  std::string name_;
  RecordOptions<Data> options_;
};

}  // namespace tessera
