// A game: its kinds of entity, its settings, and the hooks that the runtime calls.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tessera/container.h"
#include "tessera/ids.h"
#include "tessera/internal/runtime.h"
#include "tessera/kind.h"
#include "tessera/message.h"
#include "tessera/players.h"
#include "tessera/replication.h"
#include "tessera/setting.h"
#include "tessera/vec3.h"

namespace tessera {

// Fills a new world.
class Seeder {
 public:
  // The runtime makes these.
  explicit Seeder(internal::SeedRuntime& spawner) : spawner_(spawner) {}

  Seeder(const Seeder&) = delete;
  Seeder& operator=(const Seeder&) = delete;

  // As Container::Spawn. The seed is a save, so entities of a transient kind are not kept.
  template <typename State>
  std::optional<EntityId> Spawn(Kind<State> kind, const Vec3& position,
                                const std::type_identity_t<State>& state = {}) {
    return spawner_.Spawn(kind.index_, position, &state);
  }

  // Makes a placeless entity. Returns nothing if the name is not one, or is taken.
  template <typename State>
  std::optional<EntityId> Spawn(const NamedAddressee<State>& addressee,
                                const std::type_identity_t<State>& state = {}) {
    return spawner_.SpawnNamed(addressee, &state);
  }

  // As in Container, for entities that the seed has spawned.
  void Sleep(EntityId id, const WakeOn& wake = {}) { spawner_.Sleep(id, wake); }
  void SetGroup(EntityId id, GroupId group) { spawner_.SetGroup(id, group); }

 private:
  internal::SeedRuntime& spawner_;
};

// Tells the runtime that a container's content has loaded.
class Ready {
 public:
  // The runtime makes these.
  explicit Ready(std::shared_ptr<std::atomic<bool>> flag) : flag_(std::move(flag)) {}

  // Safe from any thread and at any time. Once the container is released, it has no effect.
  void Signal() const { flag_->store(true, std::memory_order_release); }

 private:
  std::shared_ptr<std::atomic<bool>> flag_;
};

// Is given an entity, in its container, and a Message or an Undelivered for it.
template <typename State, typename Mail>
using MailHandler =
    std::type_identity_t<std::function<void(Container&, Entity<State>, const Mail&)>>;

// Declare everything before the game runs; a wrong declaration is reported when it starts. Every
// worker runs the same game, and calls its hooks on one thread. A Game serves one world at a time.
class Game {
 public:
  // Everything that has been declared, for the runtime.
  struct Declarations {
    std::vector<internal::KindDeclaration> kinds;
    std::vector<internal::SettingDeclaration> settings;
    std::vector<internal::MessageDeclaration> messages;
    std::vector<internal::ReplicaDeclaration> replicas;
    std::vector<internal::EventDeclaration> events;
    internal::PlayerDeclarations players;
    std::function<void(Seeder&)> seed;
    std::function<void(Container&)> create;
    std::function<void(Container&)> tick;
    std::function<void(const ContainerInfo&, Ready)> prepare;
    std::function<void(const ContainerInfo&)> release;
    bool allows_splitting = false;
    std::function<void(const ContainerInfo&, Ready)> prepare_part;
    std::function<void(const ContainerInfo&)> release_part;
  };

  // Saves know a kind by its name: 1 to 64 of A-Z a-z 0-9 _ -
  template <EntityState State>
  Kind<State> AddKind(std::string name, KindOptions<State> options = {});

  // A kind for world-wide state, such as a guild, whose entities have names instead of places. The
  // seed makes one, or else the first message to its name does, with a default State. It lasts for
  // ever, and can sleep but not move. Options that concern place are ignored.
  template <EntityState State>
  Placeless<State> AddPlaceless(const std::string& name, KindOptions<State> options = {});

  // Saves know a message by its name, which follows the same rule as a kind's, and by its size.
  template <MessageBody Body>
  MessageType<Body> AddMessage(std::string name, MessageOptions options = {});

  // Called in the recipient's container, just before its tick hook. A sleeper is woken first.
  template <typename State, typename Body>
  void OnMessage(Kind<State> recipient, MessageType<Body> type,
                 MailHandler<State, Message<Body>> handler);

  // Called in the same way for the sender of a message that has failed.
  template <typename State, typename Body>
  void OnUndelivered(Kind<State> sender, MessageType<Body> type,
                     MailHandler<State, Undelivered<Body>> handler);

  // Shows a kind to the clients that are near. Entities of other kinds are never shown.
  template <typename State>
  void Replicate(Kind<State> kind, const std::type_identity_t<Replication<State>>& shown = {}) {
    declarations_.replicas.push_back(
        {kind.index_, internal::RecordOf(shown.fields), internal::RecordOf(shown.owner_fields)});
  }

  // Declares something that clients are told of once, such as a hit. It is named like a kind.
  template <EventBody Body>
  Event<Body> AddEvent(std::string name, const Fields<Body>& fields = {}) {
    declarations_.events.push_back({std::move(name), internal::RecordOf(fields)});
    return Event<Body>(declarations_.events.size() - 1);
  }

  // Players' characters are entities of this kind. The runtime makes each with a default State, at
  // its first login, and nothing despawns it. `login` is called in its home, outside the world.
  template <std::default_initializable State>
  void AddCharacters(
      Kind<State> kind,
      std::type_identity_t<std::function<void(Container&, Login<State>)>> login = {});

  // Called in the character's container, just before its tick hook: in its first tick in the world,
  // and when the session is over. After that, it leaves the world as soon as its home is ready.
  void OnSessionOpened(std::function<void(Container&, Session)> opened) {
    declarations_.players.opened = std::move(opened);
  }
  void OnSessionClosed(std::function<void(Container&, Session, CloseReason)> closed) {
    declarations_.players.closed = std::move(closed);
  }

  // These are named like kinds.
  template <CommandBody Body>
  CommandType<Body> AddCommand(std::string name, CommandOptions<Body> options = {});
  Profile AddProfile(std::string name, const ProfileOptions& options) {
    declarations_.players.profiles.push_back({std::move(name), options});
    return Profile(declarations_.players.profiles.size() - 1);
  }

  // Declares `key` of the world file's [game] table, named by the same rule as a kind. A world
  // with an undeclared key, or a value of the wrong type or out of range, does not start.
  template <SettingType T>
  Setting<T> AddSetting(std::string key, std::type_identity_t<T> default_value);
  template <SettingNumber T>
  Setting<T> AddSetting(std::string key, std::type_identity_t<T> default_value, Range<T> range);

  // Makes the first entities of the whole world. It takes effect once in the world's life, but
  // runs again if that is interrupted, so it should do nothing but spawn.
  void OnSeed(std::function<void(Seeder&)> seed) { declarations_.seed = std::move(seed); }

  // Makes the first entities of one cell of an unbounded grid, or of one container in an instance
  // of a scope, just before its first tick. Like the seed, it runs again if it is rolled back.
  void OnCreate(std::function<void(Container&)> create) {
    declarations_.create = std::move(create);
  }

  // Called every tick for each container on this worker, even an empty one, and then for those
  // that are carried in it.
  void OnTick(std::function<void(Container&)> tick) { declarations_.tick = std::move(tick); }

  // Called before a container comes to this worker, which waits until Ready is signalled. Other
  // containers do not tick during the call, so load a navmesh or a scene on another thread.
  void OnPrepare(std::function<void(const ContainerInfo&, Ready)> prepare) {
    declarations_.prepare = std::move(prepare);
  }

  // Called when a prepared container has left, or will not come after all. That can be before
  // Ready is signalled.
  void OnRelease(std::function<void(const ContainerInfo&)> release) {
    declarations_.release = std::move(release);
  }

  // Lets a crowded container be cut into parts, which different workers tick. The tick is then
  // called for each part: see Container::is_first_part. OnPrepare and OnRelease are still called
  // for the whole, once on each worker that has any of it.
  void AllowSplitting() { declarations_.allows_splitting = true; }

  // Like OnPrepare and OnRelease, and between them, for each part but the first.
  void OnPreparePart(std::function<void(const ContainerInfo&, Ready)> prepare) {
    declarations_.prepare_part = std::move(prepare);
  }
  void OnReleasePart(std::function<void(const ContainerInfo&)> release) {
    declarations_.release_part = std::move(release);
  }

  const Declarations& declarations() const { return declarations_; }

 private:
  template <typename T>
  Setting<T> Declare(std::string key, T default_value, T min, T max);

  template <typename State>
  static Entity<State> EntityOf(const internal::Columns& self) {
    return {*self.ids, *self.positions, *static_cast<State*>(self.states)};
  }

  template <typename Body>
  static Body BodyOf(const internal::Envelope& envelope) {
    std::array<std::byte, sizeof(Body)> bytes;
    std::memcpy(bytes.data(), envelope.body, bytes.size());
    return std::bit_cast<Body>(bytes);
  }

  Declarations declarations_;
};

// Implementation.

template <EntityState State>
Kind<State> Game::AddKind(std::string name, KindOptions<State> options) {
  internal::KindDeclaration& kind = declarations_.kinds.emplace_back();
  kind.name = std::move(name);
  kind.state_size = sizeof(State);
  kind.version = options.version;
  kind.transient = options.transient;
  kind.save_seconds = options.save_seconds;
  kind.cost_weight = options.cost_weight;
  kind.findable = options.findable;
  if (options.migrate) {
    kind.migrate = [migrate = std::move(options.migrate)](const OldState& old, void* state) {
      const std::optional<State> migrated = migrate(old);
      if (migrated) std::memcpy(state, &*migrated, sizeof(State));
      return migrated.has_value();
    };
  }
  if (options.yaw_degrees) {
    kind.yaw_degrees = [yaw = std::move(options.yaw_degrees)](const void* state) {
      return yaw(*static_cast<const State*>(state));
    };
  }
  kind.extent = options.extent;
  kind.tick_interval = options.tick_interval;
  kind.keeps_loaded = options.keeps_loaded;
  kind.wakes_sleepers = options.wakes_sleepers;
  kind.deck = std::move(options.deck);
  kind.rides = options.rides;
  if (options.rotation) {
    kind.rotation = [rotation = std::move(options.rotation)](const void* state) {
      return rotation(*static_cast<const State*>(state));
    };
  }
  if (options.on_turn) {
    kind.on_turn = [on_turn = std::move(options.on_turn)](void* state, const Quaternion& turn) {
      on_turn(*static_cast<State*>(state), turn);
    };
  }
  return Kind<State>(declarations_.kinds.size() - 1, options.extent);
}

template <EntityState State>
Placeless<State> Game::AddPlaceless(const std::string& name, KindOptions<State> options) {
  options.findable = false;
  options.wakes_sleepers = false;
  options.rides = false;
  options.deck.reset();
  const Placeless<State> placeless(AddKind<State>(name, std::move(options)), name);
  internal::KindDeclaration& kind = declarations_.kinds.back();
  kind.placeless = true;
  const State state{};
  kind.default_state.resize(sizeof(State));
  std::memcpy(kind.default_state.data(), &state, sizeof(State));
  return placeless;
}

template <MessageBody Body>
MessageType<Body> Game::AddMessage(std::string name, MessageOptions options) {
  internal::MessageDeclaration& message = declarations_.messages.emplace_back();
  message.name = std::move(name);
  message.body_size = sizeof(Body);
  message.durable = options.durable;
  return MessageType<Body>(declarations_.messages.size() - 1);
}

template <typename State, typename Body>
void Game::OnMessage(Kind<State> recipient, MessageType<Body> type,
                     MailHandler<State, Message<Body>> handler) {
  auto call = [handler = std::move(handler)](Container& container, const internal::Columns& self,
                                             const internal::Envelope& envelope) {
    handler(
        container, EntityOf<State>(self),
        {envelope.from, envelope.to, envelope.id, envelope.in_reply_to, BodyOf<Body>(envelope)});
  };
  declarations_.messages[type.index_].on_message.push_back({recipient.index_, std::move(call)});
}

template <typename State, typename Body>
void Game::OnUndelivered(Kind<State> sender, MessageType<Body> type,
                         MailHandler<State, Undelivered<Body>> handler) {
  auto call = [handler = std::move(handler)](Container& container, const internal::Columns& self,
                                             const internal::Envelope& envelope) {
    handler(container, EntityOf<State>(self),
            {envelope.to, envelope.id, envelope.cause, envelope.sender_despawned,
             BodyOf<Body>(envelope)});
  };
  declarations_.messages[type.index_].on_undelivered.push_back({sender.index_, std::move(call)});
}

template <std::default_initializable State>
void Game::AddCharacters(
    Kind<State> kind, std::type_identity_t<std::function<void(Container&, Login<State>)>> login) {
  internal::PlayerDeclarations& players = declarations_.players;
  players.kinds.push_back(kind.index_);
  players.default_state = internal::BytesOf(State{});
  if (!login) return;
  players.login = [login = std::move(login)](Container& home, internal::Entrance& entrance) {
    login(home, {entrance.character, entrance.name, entrance.role, entrance.first,
                 *static_cast<State*>(entrance.state), entrance.place});
  };
}

template <CommandBody Body>
CommandType<Body> Game::AddCommand(std::string name, CommandOptions<Body> options) {
  internal::CommandDeclaration& command = declarations_.players.commands.emplace_back();
  command.name = std::move(name);
  command.fields = internal::RecordOf(options.fields);
  command.default_body = internal::BytesOf(Body{});
  command.roles = std::move(options.roles);
  command.per_second = options.per_second;
  command.coalesce = options.coalesce;
  if (options.check) {
    command.check = [check = std::move(options.check)](const void* bytes) {
      Body body;
      std::memcpy(&body, bytes, sizeof(Body));
      return check(body);
    };
  }
  return CommandType<Body>(declarations_.players.commands.size() - 1);
}

template <SettingType T>
Setting<T> Game::AddSetting(std::string key, std::type_identity_t<T> default_value) {
  if constexpr (SettingNumber<T>) {
    return AddSetting<T>(std::move(key), default_value, Range<T>{});
  } else {
    return Declare<T>(std::move(key), std::move(default_value), {}, {});
  }
}

template <SettingNumber T>
Setting<T> Game::AddSetting(std::string key, std::type_identity_t<T> default_value,
                            Range<T> range) {
  return Declare<T>(std::move(key), default_value, range.min, range.max);
}

template <typename T>
Setting<T> Game::Declare(std::string key, T default_value, T min, T max) {
  using Stored = std::conditional_t<std::is_same_v<T, int>, std::int64_t, T>;
  Setting<T> setting(default_value);
  internal::SettingDeclaration& declared = declarations_.settings.emplace_back();
  declared.key = std::move(key);
  declared.default_value.emplace<Stored>(std::move(default_value));
  declared.min.emplace<Stored>(std::move(min));
  declared.max.emplace<Stored>(std::move(max));
  declared.assign = [target = setting.value_](const internal::SettingValue& value) {
    *target = static_cast<T>(std::get<Stored>(value));
  };
  return setting;
}

}  // namespace tessera
