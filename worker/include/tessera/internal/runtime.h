// What the SDK's templates ask of the runtime, with the game's types erased. Not for games.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tessera/entities.h"
#include "tessera/ids.h"
#include "tessera/internal/neighbours.h"
#include "tessera/internal/players.h"
#include "tessera/kind.h"
#include "tessera/message.h"
#include "tessera/place.h"
#include "tessera/setting.h"
#include "tessera/vec3.h"

namespace tessera {
class Container;
}

namespace tessera::internal {

// See KindOptions.
struct KindDeclaration {
  std::string name;
  std::uint32_t state_size = 0;
  std::uint32_t version = 0;
  // Writes the new state, or returns false.
  std::function<bool(const OldState&, void* state)> migrate;
  bool transient = false;
  double save_seconds = 0;
  double cost_weight = 0;
  Setting<bool> findable = false;
  std::function<double(const void* state)> yaw_degrees;
  double extent = 0;
  int tick_interval = 1;
  bool keeps_loaded = false;
  bool wakes_sleepers = false;
  std::optional<Deck> deck;
  std::function<Quaternion(const void* state)> rotation;
  bool rides = false;
  std::function<void(void* state, const Quaternion& turn)> on_turn;
  bool placeless = false;
  // Of a placeless entity that a message makes.
  std::vector<std::byte> default_state;
};

using SettingValue = std::variant<bool, std::int64_t, double, std::string>;

struct SettingDeclaration {
  std::string key;
  SettingValue default_value;
  // For a number, of the same type as the default.
  SettingValue min;
  SettingValue max;
  std::function<void(const SettingValue&)> assign;
};

struct Columns {
  std::size_t size = 0;
  const EntityId* ids = nullptr;
  Vec3* positions = nullptr;
  void* states = nullptr;
  int tick_interval = 1;
};

// A Message or an Undelivered.
struct Envelope {
  EntityId from{};
  EntityId to{};
  MessageId id{};
  std::optional<MessageId> in_reply_to;
  const void* body = nullptr;
  MessageFailure cause = MessageFailure::kGone;
  bool sender_despawned = false;
};

struct Handler {
  std::size_t kind = 0;
  std::function<void(Container&, const Columns& self, const Envelope&)> call;
};

// See MessageOptions.
struct MessageDeclaration {
  std::string name;
  std::size_t body_size = 0;
  bool durable = false;
  std::vector<Handler> on_message;
  std::vector<Handler> on_undelivered;
};

struct CapacityFlags {
  bool container = false;
  bool worker = false;
};

// What both the seed and a tick can do. See Container.
class Spawner {
 public:
  virtual ~Spawner() = default;

  virtual std::optional<EntityId> Spawn(std::size_t kind, const Vec3& position,
                                        const void* state) = 0;
  virtual void Sleep(EntityId id, const WakeOn& wake) = 0;
  virtual void SetGroup(EntityId id, GroupId group) = 0;
};

// See Seeder.
class SeedRuntime : public Spawner {
 public:
  virtual std::optional<EntityId> SpawnNamed(const Addressee& addressee, const void* state) = 0;
};

// See Container.
class ContainerRuntime : public Spawner, public NeighbourSource {
 public:
  virtual Columns ColumnsOf(std::size_t kind) = 0;
  // Of one entity, or of none.
  virtual Columns Find(std::size_t kind, EntityId id) = 0;
  virtual void Despawn(EntityId id) = 0;
  virtual void Wake(EntityId id) = 0;
  virtual GroupId GroupOf(EntityId id) = 0;

  virtual std::optional<MessageId> Send(std::size_t type, EntityId from, const Addressee& to,
                                        const void* body, std::optional<MessageId> in_reply_to) = 0;
  virtual std::string_view NameOf(EntityId id) = 0;

  virtual bool Teleport(EntityId id, const Place& to) = 0;
  virtual bool IsTeleporting(EntityId id) = 0;
  virtual void CancelTeleport(EntityId id) = 0;

  virtual bool OpenPortal(EntityId holder, const PortalOptions& options) = 0;
  virtual void ClosePortal(EntityId holder) = 0;
  virtual PortalStatus PortalOf(EntityId holder) = 0;
  virtual bool PassThrough(EntityId id, EntityId holder) = 0;

  virtual CapacityFlags Fullness() = 0;
  virtual bool IsAtCapacity(const Place& place) = 0;

  virtual bool Emit(std::size_t event, const Vec3& position, const void* body) = 0;
  virtual PlayerRuntime& players() = 0;

  virtual void Hold(double seconds) = 0;
  virtual void Forget() = 0;
  // A null box removes it.
  virtual bool EditContainer(std::string_view name, const ContainerBox* box) = 0;
};

}  // namespace tessera::internal
