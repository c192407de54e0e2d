#include "worker/sim/container_ticker.h"

#include <algorithm>
#include <cmath>

#include "tessera/v1/control.pb.h"
#include "worker/mail/placeless.h"
#include "worker/sim/creation.h"
#include "worker/sim/game_code_scope.h"
#include "worker/sim/places.h"
#include "worker/sim/spawning.h"

namespace tessera::worker {

ContainerTicker::ContainerTicker(World& world)
    : world_(world),
      nursery_(ContainerKey{}, world.residents.layouts(), &world.residents.directory()) {}

void ContainerTicker::Run(OpenContainer& container, Surroundings& surroundings) {
  ++container.ticks_run;
  container_ = &container;
  surroundings_ = &surroundings;
  const GameCodeScope scope(world_.host, container.key);
  if (world_.game.create && NeedsCreating(container)) Create();
  RunTickOn(container.contents.ground());
  for (Floor* deck : container.decks) {
    const Duration start = world_.host.clock() - world_.sight.shared_time();
    RunTickOn(*deck);
    deck->carriage.elapsed = world_.host.clock() - world_.sight.shared_time() - start;
  }
}

// While spawns are refused, it waits.
void ContainerTicker::Create() {
  const std::optional<EntityId> mark = world_.host.mint_id();
  if (!mark) return;
  MarkCreated(*container_, *mark);
  RunOn(container_->contents.ground(), world_.game.create);
}

void ContainerTicker::RunTickOn(Floor& floor) {
  RunOn(floor, [&](Container& view) {
    world_.players.RunHooks(floor, view);
    world_.mail.Deliver(floor, view);
    if (world_.game.tick && !IsHome(container_->key)) world_.game.tick(view);
  });
}

void ContainerTicker::RunOn(Floor& floor, absl::FunctionRef<void(Container&)> code) {
  floor_ = &floor;
  Container view({.info = floor.info,
                  .carrier = floor.is_ground() ? std::nullopt : std::optional(floor.key().carrier),
                  .frame = floor.frame,
                  .tick = world_.tick,
                  .dt = 1 / world_.tick_hz,
                  .placeless = IsBoxless(container_->key)},
                 *this);
  code(view);
  if (!std::exchange(bytes_, std::nullopt)) return;
  for (const auto& spawned : nursery_.ground().tables()) {
    if (spawned->empty()) continue;
    Table& table = floor.TableAt(spawned->key());
    spawned->MoveAll(table);
    table.SettleArrivals();
  }
}

void ContainerTicker::CarryOutOrders() {
  for (const EntityId id : std::exchange(despawns_, {})) {
    if (const auto resident = world_.residents.FindLiving(id)) world_.mail.Despawn(*resident);
  }
  for (const auto& [id, wake] : std::exchange(sleep_orders_, {})) {
    if (!wake) {
      world_.sleepers.Wake(id);
    } else if (const auto resident = world_.residents.FindLiving(id)) {
      world_.sleepers.Sleep(*resident, *wake, world_.tick);
    }
  }
}

std::optional<Resident> ContainerTicker::FindOwn(EntityId id) const {
  const std::optional<Resident> found = world_.residents.FindLiving(id);
  const bool own = found && (&found->floor() == floor_ || &found->floor() == &nursery_.ground());
  return own ? found : std::nullopt;
}

std::optional<Resident> ContainerTicker::FindOwnWithPlace(EntityId id) const {
  const bool is_at_home = IsCharacter(id) && IsHome(container_->key);
  return IsPlaceless(id) || is_at_home ? std::nullopt : FindOwn(id);
}

std::optional<EntityId> ContainerTicker::Spawn(std::size_t kind, const Vec3& position,
                                               const void* state) {
  if (!bytes_) bytes_ = container_->contents.bytes();
  const std::optional<EntityId> id =
      SpawnInto(nursery_.ground(), {kind, position, state}, *bytes_, world_.host);
  if (id && IsBoxless(container_->key)) Teleport(*id, {.position = position});
  return id;
}

void ContainerTicker::Sleep(EntityId id, const WakeOn& wake) {
  if (FindOwn(id)) sleep_orders_.push_back({id, wake});
}

void ContainerTicker::Wake(EntityId id) {
  if (FindOwn(id)) sleep_orders_.push_back({id, std::nullopt});
}

void ContainerTicker::Despawn(EntityId id) {
  if (!FindOwnWithPlace(id) || IsCharacter(id)) return;
  despawns_.push_back(id);
  world_.mail.OnDoomed(id);
}

std::size_t ContainerTicker::FindCandidates(std::size_t kind, const Vec3& center, double radius,
                                            internal::CandidateCells& cells) {
  return world_.sight.FindCandidates(*container_, kind, center, radius, cells);
}

internal::Columns ContainerTicker::ColumnsOf(std::size_t kind) {
  const int interval = world_.game.kinds[kind].tick_interval;
  const auto turn = static_cast<std::uint32_t>(Raw(world_.tick) % interval);
  Table* table = floor_->FindTable({kind, v1::PRESENCE_AWAKE, turn});
  if (table == nullptr) return {.tick_interval = interval};
  return table->ColumnsForGame(0, table->size());
}

internal::Columns ContainerTicker::Find(std::size_t kind, EntityId id) {
  const std::optional<Resident> found = world_.residents.Find(id);
  if (!found || &found->floor() != floor_ || !found->table->is_awake() ||
      found->table->key().slot != kind) {
    return {};
  }
  return found->table->ColumnsForGame(found->row, 1);
}

void ContainerTicker::SetGroup(EntityId id, GroupId group) {
  if (const std::optional<Resident> own = FindOwnWithPlace(id)) world_.groups.Join(*own, group);
}

GroupId ContainerTicker::GroupOf(EntityId id) {
  const std::optional<Resident> own = FindOwn(id);
  return own ? worker::GroupOf(*own) : kNoGroup;
}

std::optional<MessageId> ContainerTicker::Send(std::size_t type, EntityId from, const Addressee& to,
                                               const void* body,
                                               std::optional<MessageId> in_reply_to) {
  // One that has been despawned can still pass on what has come back to it.
  const std::optional<Resident> sender =
      world_.mail.IsHandling(from) ? world_.residents.Find(from) : FindOwn(from);
  return world_.mail.Send(sender, {world_.game.messages[type], to, body, in_reply_to});
}

std::string_view ContainerTicker::NameOf(EntityId id) {
  const std::optional<Resident> own = FindOwn(id);
  return own ? own->traits().name() : std::string_view();
}

bool ContainerTicker::Teleport(EntityId id, const Place& to) {
  const std::optional<Resident> own = FindOwnWithPlace(id);
  std::optional<v1::Place> place = ToMessage(world_.geometry, to);
  if (!own || !place) return false;
  world_.crossings.Teleport(*own, *std::move(place));
  return true;
}

bool ContainerTicker::IsTeleporting(EntityId id) {
  const std::optional<Resident> own = FindOwn(id);
  return own && own->traits().has_teleport();
}

void ContainerTicker::CancelTeleport(EntityId id) {
  // What a placeless entity has spawned cannot stay with it.
  if (IsBoxless(container_->key)) return;
  const std::optional<Resident> own = FindOwn(id);
  if (own && own->traits().has_teleport()) own->EditTraits().clear_teleport();
}

bool ContainerTicker::OpenPortal(EntityId holder, const PortalOptions& options) {
  const std::optional<Resident> own = FindOwnWithPlace(holder);
  return own && world_.portals.Open(*own, options);
}

void ContainerTicker::ClosePortal(EntityId holder) {
  if (const std::optional<Resident> own = FindOwn(holder)) world_.portals.Close(*own);
}

PortalStatus ContainerTicker::PortalOf(EntityId holder) {
  const Portals::Link* link = FindOwn(holder) ? world_.portals.Find(holder) : nullptr;
  return link != nullptr ? link->status : PortalStatus();
}

bool ContainerTicker::PassThrough(EntityId id, EntityId holder) {
  const std::optional<Resident> own = FindOwn(id);
  const std::optional<Resident> door = FindOwn(holder);
  const Portals::Link* link = world_.portals.Find(holder);
  if (!own || !door || link == nullptr || !link->passable) return false;
  world_.crossings.Teleport(*own, door->traits().portal().to());
  world_.players.OnPassage(*own, holder);
  return true;
}

internal::CapacityFlags ContainerTicker::Fullness() {
  const v1::Route& route = surroundings_->RouteOf(container_->key);
  return {.container = route.at_capacity(), .worker = route.worker_at_capacity()};
}

bool ContainerTicker::IsAtCapacity(const Place& place) {
  const std::optional<v1::Place> message = ToMessage(world_.geometry, place);
  const auto home = message ? HomeOf(world_.geometry, *message) : std::nullopt;
  if (!home) return false;
  const v1::Route& route = surroundings_->RouteOf(*home);
  return route.at_capacity() || route.worker_at_capacity();
}

bool ContainerTicker::Emit(std::size_t event, const Vec3& position, const void* body) {
  return world_.bulletin.Emit({event, container_->key, floor_->ToWorld(position)},
                              world_.game.events[event].fields, body);
}

void ContainerTicker::Hold(double seconds) {
  if (std::isnan(seconds) || seconds <= 0) return;
  const double ticks = std::ceil(std::min(seconds, kMaxHoldSeconds) * world_.tick_hz);
  const Tick until{Raw(world_.tick) + static_cast<std::uint64_t>(ticks)};
  container_->held_until = std::max(container_->held_until, until);
}

void ContainerTicker::Forget() {
  if (floor_->is_ground()) MarkForgotten(*container_);
}

bool ContainerTicker::EditContainer(std::string_view name, const ContainerBox* box) {
  return world_.edits.Ask(name, box);
}

}  // namespace tessera::worker
