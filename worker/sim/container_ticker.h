// Runs the game's hooks on one container at a time, and serves the calls that they make.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "worker/sim/world.h"

namespace tessera::worker {

class ContainerTicker final : private internal::ContainerRuntime {
 public:
  explicit ContainerTicker(World& world);

  // Runs the game on a container's ground and then on its decks, and adds what they spawn.
  void Run(OpenContainer& container, Surroundings& surroundings);
  // Once every container has run: despawns, sleeps and wakes.
  void CarryOutOrders();

 private:
  struct SleepOrder {
    EntityId id;
    // Nothing to wake it.
    std::optional<WakeOn> wake;
  };

  void Create();
  void RunTickOn(Floor& floor);
  // Runs game code on a floor, and then adds what it has spawned.
  void RunOn(Floor& floor, absl::FunctionRef<void(Container&)> code);
  // A living entity of the floor being run, or one that it has just spawned.
  std::optional<Resident> FindOwn(EntityId id) const;
  // The same, unless it is placeless or a character at home.
  std::optional<Resident> FindOwnWithPlace(EntityId id) const;

  std::optional<EntityId> Spawn(std::size_t kind, const Vec3& position, const void* state) override;
  void Sleep(EntityId id, const WakeOn& wake) override;
  void SetGroup(EntityId id, GroupId group) override;
  std::size_t FindCandidates(std::size_t kind, const Vec3& center, double radius,
                             internal::CandidateCells& cells) override;
  internal::Columns ColumnsOf(std::size_t kind) override;
  internal::Columns Find(std::size_t kind, EntityId id) override;
  void Despawn(EntityId id) override;
  void Wake(EntityId id) override;
  GroupId GroupOf(EntityId id) override;
  std::optional<MessageId> Send(std::size_t type, EntityId from, const Addressee& to,
                                const void* body, std::optional<MessageId> in_reply_to) override;
  std::string_view NameOf(EntityId id) override;
  bool Teleport(EntityId id, const Place& to) override;
  bool IsTeleporting(EntityId id) override;
  void CancelTeleport(EntityId id) override;
  bool OpenPortal(EntityId holder, const PortalOptions& options) override;
  void ClosePortal(EntityId holder) override;
  PortalStatus PortalOf(EntityId holder) override;
  bool PassThrough(EntityId id, EntityId holder) override;
  internal::CapacityFlags Fullness() override;
  bool IsAtCapacity(const Place& place) override;
  bool Emit(std::size_t event, const Vec3& position, const void* body) override;
  void Hold(double seconds) override;
  internal::PlayerRuntime& players() override { return world_.players.CallsOn(*floor_); }
  void Forget() override;
  bool EditContainer(std::string_view name, const ContainerBox* box) override;

  World& world_;

  // Of the hook being run.
  OpenContainer* container_ = nullptr;
  Floor* floor_ = nullptr;
  Surroundings* surroundings_ = nullptr;
  // Its spawns wait here, so that the tables which the game is reading stay as they are.
  Contents nursery_;
  // What its container holds, with those; nothing until the first spawn asks.
  std::optional<std::size_t> bytes_;

  std::vector<EntityId> despawns_;
  std::vector<SleepOrder> sleep_orders_;
};

}  // namespace tessera::worker
