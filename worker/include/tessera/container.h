// A container, one of the boxes that the world is cut into, as the game's hooks see it.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tessera/entities.h"
#include "tessera/ids.h"
#include "tessera/internal/runtime.h"
#include "tessera/kind.h"
#include "tessera/limits.h"
#include "tessera/message.h"
#include "tessera/place.h"
#include "tessera/players.h"
#include "tessera/pose.h"
#include "tessera/random.h"
#include "tessera/replication.h"
#include "tessera/vec3.h"

namespace tessera {

// A tick writes only its own container, and reads the world as the tick before left it. A call
// that names an entity therefore takes one of this container, awake or asleep, or one that it has
// just spawned, and ignores any other id.
//
// When the tick is over, spawns apply in the order of their calls, then despawns, sleeps and wakes,
// and then the entities that have left the box move to their new containers.
class Container {
 public:
  // What the runtime tells it.
  struct Context {
    const ContainerInfo& info;
    std::optional<EntityId> carrier;
    const Pose& frame;
    Tick tick;
    double dt;
    bool placeless = false;
  };

  // The runtime makes these.
  Container(const Context& context, internal::ContainerRuntime& runtime)
      : context_(context), runtime_(runtime) {}

  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  // See ContainerInfo.
  const std::string& id() const { return context_.info.id; }
  const std::string& name() const { return context_.info.name; }
  const Scope& scope() const { return context_.info.scope; }
  const ContainerBox& box() const { return context_.info.box; }

  // In a game that allows splitting, a crowded container is ticked as several parts, each with the
  // whole's id, name and box. This is the box of the part, or else the same as box().
  const ContainerBox& part() const { return context_.info.part ? context_.info.part->box : box(); }
  // True in exactly one part, and in a container that is not split. What should happen once for
  // each container, such as spawning, belongs there.
  bool is_first_part() const { return !context_.info.part || context_.info.part->number == 0; }

  // For a carried container: the entity that carries it. The box and every position here, those of
  // neighbours included, are then in that entity's frame.
  std::optional<EntityId> carrier() const { return context_.carrier; }
  // Where that frame lay in the world when this tick began. On the ground, it changes nothing.
  const Pose& frame() const { return context_.frame; }

  // It holds placeless entities, or is a character's home, and its box means nothing.
  bool is_placeless() const { return context_.placeless; }

  Tick tick() const { return context_.tick; }
  // The seconds that one tick stands for. It never varies.
  double dt() const { return context_.dt; }

  // Entities.

  // Those that are awake, and whose turn it is. Any other call may be made while iterating: the
  // range does not change.
  template <typename State>
  EntityRange<State> Entities(Kind<State> kind) {
    return RangeOf<State>(runtime_.ColumnsOf(kind.index_));
  }

  // An awake entity of this container, other than one that it has just spawned.
  template <typename State>
  std::optional<Entity<State>> Find(Kind<State> kind, EntityId id) {
    const EntityRange<State> found = RangeOf<State>(runtime_.Find(kind.index_, id));
    return found.empty() ? std::nullopt : std::optional(found[0]);
  }

  // Makes an entity, anywhere in this scope, that takes part from the next tick. Returns nothing if
  // the position is not finite, if this container would pass kMaxContainerBytes, or while the
  // worker refuses spawns because it cannot reach the store.
  template <typename State>
  std::optional<EntityId> Spawn(Kind<State> kind, const Vec3& position,
                                const std::type_identity_t<State>& state = {}) {
    return runtime_.Spawn(kind.index_, position, &state);
  }

  // A carrier's riders are put down where they are. The messages that it has sent still arrive, and
  // those that it has yet to handle, even in this tick, go back to their senders.
  void Despawn(EntityId id) { runtime_.Despawn(id); }

  // Calls `visit` for each entity of a findable kind that reached to within `radius` of `center`
  // when this tick began: awake or asleep, on the ground or riding, on this worker or within the
  // ghost band of another. That includes the entity that asks. They do not come nearest first. A
  // `visit` that returns bool ends the search by returning false.
  template <typename State, std::invocable<const Neighbour<State>&> Visit>
  void ForEachNear(Kind<State> kind, const Vec3& center, double radius, Visit visit) const;

  // A sequence that depends only on the entity and the tick, so a second call repeats it. Keep the
  // generator, or Fork it for each purpose.
  Random RandomFor(EntityId id) const { return Random(Raw(tick())).Fork(Raw(id)); }

  // The same for what the container does itself, such as spawning. It differs by part.
  Random RandomForContainer() const {
    Random random = RandomFor(EntityId{0});
    for (const char letter : id()) random = random.Fork(static_cast<unsigned char>(letter));
    return is_first_part() ? random : random.Fork(context_.info.part->number);
  }

  // Messages.

  // Sends a message from an entity of this container to any entity in the world. It is handled
  // once, in order with the sender's others to that entity, or else comes back to
  // Game::OnUndelivered. Plain and durable messages can overtake each other.
  //
  // Returns nothing, and sends nothing, if the sender's outbox is full or a name is too long or
  // empty. A durable message is also refused from a transient entity, and while the worker refuses
  // spawns.
  template <typename Body>
  std::optional<MessageId> Send(MessageType<Body> type, EntityId from, const Addressee& to,
                                const std::type_identity_t<Body>& body = {}) {
    return runtime_.Send(type.index_, from, to, &body, std::nullopt);
  }

  // The same, back to the sender of `message`, with `in_reply_to` set.
  template <typename Received, typename Body>
  std::optional<MessageId> Reply(const Message<Received>& message, MessageType<Body> type,
                                 const std::type_identity_t<Body>& body = {}) {
    return runtime_.Send(type.index_, message.to, message.from, &body, message.id);
  }

  // Of a placeless entity, and empty for any other. Good until the hook returns.
  std::string_view NameOf(EntityId id) const { return runtime_.NameOf(id); }

  // Tells the clients that see a place. False if the position is not finite, or this worker has
  // 16,384 events to send for this tick already.
  template <typename Body>
  bool Emit(Event<Body> event, const Vec3& position, const std::type_identity_t<Body>& body = {}) {
    return runtime_.Emit(event.index(), position, &body);
  }

  // Players.

  // Those of the characters in this container, in order of id.
  std::vector<Session> Sessions() const;
  std::optional<Session> SessionOf(EntityId character) const;

  // What those sessions have sent for this tick, and for no other. Each one's are in order.
  template <typename Body>
  std::vector<Command<Body>> Commands(CommandType<Body> type) const;

  // A default Data for a character that has no record yet. Nothing if the character is not in this
  // container, or its record is of a type or version that this build cannot read.
  template <typename Data>
  std::optional<Data> RecordOf(const RecordType<Data>& type, EntityId character) const {
    const std::optional<internal::StoredRecord> stored = runtime_.players().RecordOf(character);
    return stored ? type.Decode(*stored) : std::nullopt;
  }

  // It is committed with the character's state and outbox. False past kMaxCharacterRecordBytes.
  template <typename Data>
  bool SetRecord(const RecordType<Data>& type, EntityId character, const Data& data) {
    return runtime_.players().SetRecord(character,
                                        {type.name_, type.options_.version, type.Encode(data)});
  }

  // Sleep.

  // Takes an entity out of Entities until it wakes. It costs nothing meanwhile, and neighbour
  // queries still find it. For one that is asleep already, this replaces what wakes it.
  void Sleep(EntityId id, const WakeOn& wake = {}) { runtime_.Sleep(id, wake); }
  void Wake(EntityId id) { runtime_.Wake(id); }

  // Keeping things together.

  // The members of a group stay on one worker: they cross a seam together, and the planner keeps
  // the containers that they are in together. An entity is in at most one; kNoGroup takes it out.
  void SetGroup(EntityId id, GroupId group) { runtime_.SetGroup(id, group); }
  GroupId GroupOf(EntityId id) const { return runtime_.GroupOf(id); }

  // Asks that load balancing leave this container on its worker for a time, as during a boss
  // fight. Capped at kMaxHoldSeconds; of several holds, the one that ends last counts.
  void Hold(double seconds) { runtime_.Hold(seconds); }

  // Admission. These flags follow measured load, a few seconds late, and so differ from run to run.
  // The mesh refuses nothing because of them: a game asks before it spawns or teleports.

  // This container's own load fills a worker.
  bool at_capacity() const { return runtime_.Fullness().container; }
  // All the containers of this worker together fill it.
  bool worker_at_capacity() const { return runtime_.Fullness().worker; }
  // Whether either is so for the container that a place is in. For one that is far from this
  // worker's own, the answer is false until the orchestrator has replied to the first question.
  bool IsAtCapacity(const Place& place) const { return runtime_.IsAtCapacity(place); }

  // Going elsewhere.

  // Sends an entity, with its riders, to a place in any scope. It goes on as usual until that
  // place is prepared and simulated, and then gets there between two ticks. A second call replaces
  // the first. False if the position is not finite, or the world has no such scope.
  bool Teleport(EntityId id, const Place& to) { return runtime_.Teleport(id, to); }
  bool IsTeleporting(EntityId id) const { return runtime_.IsTeleporting(id); }
  void CancelTeleport(EntityId id) { runtime_.CancelTeleport(id); }

  // Links `holder`, such as a door, to another place. That place is prepared, brought to the
  // holder's worker and kept there until the portal is closed. The portal is saved with its
  // holder, and ends with it. False as for Teleport, or if the name is not one.
  bool OpenPortal(EntityId holder, const PortalOptions& options) {
    return runtime_.OpenPortal(holder, options);
  }
  void ClosePortal(EntityId holder) { runtime_.ClosePortal(holder); }
  PortalStatus PortalOf(EntityId holder) const { return runtime_.PortalOf(holder); }
  // If the portal is open, or closing, the entity is on its far side in the next tick.
  bool PassThrough(EntityId id, EntityId holder) { return runtime_.PassThrough(id, holder); }

  // Containers.

  // Makes a container in the public world, or gives the one of that name a new box. It commits with
  // this worker's next save, and takes effect some ticks later. False, with the cause in the log,
  // if the name or box would be wrong in a world file, or there are too many.
  bool AddContainer(std::string_view name, const ContainerBox& box) {
    return runtime_.EditContainer(name, &box);
  }
  // Its entities go to their new homes.
  void RemoveContainer(std::string_view name) { runtime_.EditContainer(name, nullptr); }

  // In a container that Game::OnCreate has filled: once it is idle and empty, it is dropped from
  // the store, and is created afresh if it is needed again.
  void Forget() { runtime_.Forget(); }

 private:
  template <typename State>
  EntityRange<State> RangeOf(const internal::Columns& columns) const {
    return {columns.size, columns.ids, columns.positions, static_cast<State*>(columns.states),
            dt() * columns.tick_interval};
  }

  Context context_;
  internal::ContainerRuntime& runtime_;
};

// Implementation.

inline std::vector<Session> Container::Sessions() const {
  internal::PlayerRuntime& players = runtime_.players();
  std::vector<Session> sessions;
  for (const EntityId character : players.Sessions()) sessions.emplace_back(players, character);
  return sessions;
}

inline std::optional<Session> Container::SessionOf(EntityId character) const {
  internal::PlayerRuntime& players = runtime_.players();
  if (!std::ranges::binary_search(players.Sessions(), character)) return std::nullopt;
  return Session(players, character);
}

template <typename Body>
std::vector<Command<Body>> Container::Commands(CommandType<Body> type) const {
  internal::PlayerRuntime& players = runtime_.players();
  std::vector<Command<Body>> commands;
  for (const internal::ArrivedCommand& arrived : players.Commands()) {
    if (arrived.type == type.index_) commands.emplace_back(players, arrived);
  }
  return commands;
}

template <typename State, std::invocable<const Neighbour<State>&> Visit>
void Container::ForEachNear(Kind<State> kind, const Vec3& center, double radius,
                            Visit visit) const {
  if (radius < 0) return;
  const bool carried = carrier().has_value();
  const auto show = [&](const internal::Candidate& candidate) {
    Vec3 local;
    const Neighbour<State> neighbour{
        candidate.id, carried ? local = frame().ToLocal(candidate.position) : candidate.position,
        *static_cast<const State*>(candidate.state)};
    if constexpr (std::is_void_v<decltype(visit(neighbour))>) {
      visit(neighbour);
      return true;
    } else {
      return static_cast<bool>(visit(neighbour));
    }
  };
  internal::ForEachWithin(runtime_, kind.index_, carried ? frame().ToWorld(center) : center,
                          radius + kind.extent_, show);
}

}  // namespace tessera
